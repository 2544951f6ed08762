// Shrinks a failing scenario. It knows nothing of how scenarios are run.
//
// Smaller means fewer actions, then fewer in the parallel part, then fewer threads, then simpler
// arguments. Every candidate is admissible, and its arguments stay in their generators' domains.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "scenario/definition.h"
#include "scenario/notation.h"
#include "scenario/rules.h"

namespace linsift::checker {

struct Candidate {
  Scenario scenario;
  // For each action, its number in the last scenario that failed. Empty if the candidate is no
  // edit of that one, but one of many small scenarios that are tried on the off chance.
  std::vector<std::uint32_t> origins;
};

class Trials {
 public:
  virtual ~Trials() = default;
  // The first of them that fails with the same kind. The shrinker always moves on to that one.
  virtual std::optional<std::size_t> first_failing(std::span<const Candidate> candidates) = 0;
  // Whether to stop: the budget is spent, or the user has interrupted.
  virtual bool spent() const = 0;
};

// The last candidate that failed, or `scenario`. What the user's model or generators throw is
// passed on.
Scenario shrink_scenario(const Definition& definition, Scenario scenario, Waiting waiting,
                         Trials& trials);

}  // namespace linsift::checker
