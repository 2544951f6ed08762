// Which of an executable's tests the flags ask for.
#pragma once

#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "flags/flags.h"
#include "scenario/definition.h"

namespace linsift::checker {

// By --filter, and by the test that a file to replay names. An error, as when none is left, lists
// the choices.
absl::StatusOr<std::vector<const Definition*>> select_tests(
    std::span<const Definition* const> tests, const Flags& flags);

// Warnings of files under --regressions that name none of `tests`, and so guard nothing here.
std::vector<std::string> stray_regressions(std::span<const Definition* const> tests,
                                           const Flags& flags);

}  // namespace linsift::checker
