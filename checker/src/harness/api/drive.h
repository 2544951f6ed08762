// Runs a test as its options say, with the further runs that advice and --keep-going take.
#pragma once

#include "absl/status/statusor.h"
#include "linsift/options.h"
#include "results/findings.h"
#include "scenario/definition.h"

namespace linsift::checker {

// `options` are resolved. What the user's generators and model throw is passed on.
absl::StatusOr<Findings> drive(const Definition& definition, const Options& options);

}  // namespace linsift::checker
