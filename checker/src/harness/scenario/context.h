// The drivers' side of linsift::require, observe and thread_index, and of exceptions.
//
// On a simulated thread, require() ends the run with End::kAssertion, as does a failed assertion of
// GoogleTest or Catch2, and thread_index() is the engine's: that driver has nothing to set up.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "results/findings.h"

namespace linsift::checker {

// Adds what observe() was given since the last call to `outcomes`; with null, drops it. Call it
// between executions.
void collect_observations(std::map<std::string, std::uint64_t>* outcomes);

// In a catch block: "uncaught std::runtime_error: what it says".
std::string current_exception_text();

// For real threads: what a failed require() calls, which must not return, and this thread's index.
void set_failure_handler(void (*handler)(FailureKind kind, std::string_view message));
void set_thread_index(int index);

}  // namespace linsift::checker
