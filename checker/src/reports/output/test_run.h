// TestRun: one test's result, with all that the outputs need of it.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "scenario/findings.h"

namespace linsift::checker {

struct TestRun {
  std::string test;
  scheduler::SourceLine declared;
  std::uint64_t seed = 0;
  double seconds = 0;
  bool refused = false;  // Bad usage or bad input. The findings are inconclusive, and say why.
  Findings findings;
};

// "passed", "failed" or "inconclusive".
std::string status_text(const TestRun& run);
// One line, safe to print: what was explored, what failed, or why nothing was decided.
std::string message_text(const TestRun& run);

// 2 outranks 1, and 1 outranks 3.
int exit_code(std::span<const TestRun> runs);

// What the terminal shows, in whole lines. It holds no timing.
std::string run_text(const TestRun& run, bool color);
// One object, with no newline.
std::string run_json(const TestRun& run);

}  // namespace linsift::checker
