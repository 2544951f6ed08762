// --mutate: weakens each memory order of the user's source by one step, and runs the test again.
#pragma once

#include "absl/status/statusor.h"
#include "linsift/options.h"
#include "results/findings.h"
#include "scenario/definition.h"

namespace linsift::checker {

// The findings of the unmutated test. If it passed, they also list what became of each weakening,
// and turn inconclusive if one could not be decided. Needs scheduler::engine().
absl::StatusOr<Findings> mutate(const Definition& definition, const Options& options);

}  // namespace linsift::checker
