// Finds the mistakes in a test that its types could not.
#pragma once

#include "absl/status/status.h"
#include "scenario/definition.h"

namespace linsift::checker {

// The drivers take it for granted that this has passed. An error is safe to print.
absl::Status validate(const Definition& definition);

}  // namespace linsift::checker
