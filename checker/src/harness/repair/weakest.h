// --weakest: weakens as many memory orders as will pass together.
#pragma once

#include "absl/status/statusor.h"
#include "linsift/options.h"
#include "results/findings.h"
#include "scenario/definition.h"

namespace linsift::checker {

// The findings of the test as it is. If it passed, they have the weakenings too.
absl::StatusOr<Findings> weakest(const Definition& definition, const Options& options);

}  // namespace linsift::checker
