// One test's result as text. All of it is safe to print.
#pragma once

#include <string>

#include "results/findings.h"

namespace linsift::checker {

// One line: what was explored, what failed, or why nothing was decided.
std::string message_text(const TestRun& run);

// What the terminal shows, in whole lines. It holds no timing.
std::string run_text(const TestRun& run, bool color);

// Whole lines: a row for each mutant, the totals, and how to read a survivor.
std::string mutants_text(const MutationRun& run);

}  // namespace linsift::checker
