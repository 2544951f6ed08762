// Runs a test on real threads: saved and fixed scenarios, then generated ones, then shrinking.
#pragma once

#include "absl/status/statusor.h"
#include "linsift/options.h"
#include "results/findings.h"
#include "scenario/definition.h"

namespace linsift::checker {

// An error is bad usage or bad input, and safe to print.
absl::StatusOr<Findings> stress(const Definition& definition, const Options& options);

}  // namespace linsift::checker
