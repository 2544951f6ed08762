// `linsift run`: starts a program with the harness preloaded, which then explores it.
#pragma once

#include <span>

namespace linsift::checker {

inline constexpr const char* kRunSummary = "Explore a program built with linsift-cc or linsift-c++";

// `words` are those after `run`. It returns only for help or bad usage, with the exit code.
int run_program(const char* command, std::span<char* const> words);

}  // namespace linsift::checker
