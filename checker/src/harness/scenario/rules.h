// Which scenarios a test allows: roles, generators' domains, and operations that wait.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "linsift/options.h"
#include "linsift/value.h"
#include "scenario/definition.h"
#include "scenario/notation.h"

namespace linsift::checker {

// Whether a blocking operation of the parallel part may rightly wait for ever. The scheduler can
// tell that from a deadlock; real threads cannot.
enum class Waiting : std::uint8_t { kMayLast, kMustEnd };

// In the parallel part, all operations of one role must be on one thread.
absl::Status check_roles(const Definition& definition, const Scenario& scenario);

// Whether the model can leave any of the test's operations waiting.
bool can_wait(const Definition& definition);

// The number of an action that, in some legal order, is reached where the model does not enable it
// and it may not wait. If the orders are too many to try, some action of the parallel part.
std::optional<std::size_t> stuck_action(const Definition& definition, const Scenario& scenario,
                                        Waiting waiting);

// Its roles hold and no action is stuck. Generated scenarios are so, and shrunk ones must be.
bool admissible(const Definition& definition, const Scenario& scenario, Waiting waiting);

// What argument `position` of `action`, which is in `scenario`, can shrink to within its
// generator's domain, simplest first. For gen::unique(), smaller values that the scenario lacks.
std::vector<Value> simpler_arguments(const Definition& definition, const Scenario& scenario,
                                     const Action& action, std::size_t position);

// Options::scenario if given, and then nothing is to be generated; else those of test.scenario().
// For a program, one empty scenario. Those of the test that could wait for ever, but must not, are
// left out.
absl::StatusOr<std::vector<Scenario>> fixed_scenarios(const Definition& definition,
                                                      const Options& options, Waiting waiting);

}  // namespace linsift::checker
