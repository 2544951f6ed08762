// Tries the whole test under a weaker contract before any is advised.
#pragma once

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "linsift/options.h"
#include "results/findings.h"
#include "scenario/definition.h"

namespace linsift::checker {

using RunTest = absl::FunctionRef<absl::StatusOr<Findings>(const Definition&, const Options&)>;

// For a history that a built-in model rejects and a weaker contract accepts. If the test passes
// with that contract, this sets the failure's hint. If it does not, this says how it fails.
void try_weaker_contracts(const Definition& definition, const Options& options, RunTest run,
                          Failure& failure);

}  // namespace linsift::checker
