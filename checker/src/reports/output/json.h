// One test's result as --json prints it. docs/flags.md lists the keys.
#pragma once

#include <string>

#include "results/findings.h"

namespace linsift::checker {

// One object, with no newline.
std::string run_json(const TestRun& run);

}  // namespace linsift::checker
