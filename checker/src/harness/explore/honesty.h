// Reasons not to believe what a search seems to show. Each is a phrase for an inconclusive result.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "explore/runner.h"
#include "explore/task.h"

namespace linsift::checker {

// Whether `sample`, which passed, does the very same in a fresh process.
bool repeats_afresh(const Task& task, const Sample& sample);

// Runs `sample` in several fresh processes, and says where two of them first differ, if they do.
std::optional<std::string> nondeterminism(const Task& task, const Sample& sample);
// The same phrase for a difference at `where`, such as "step 7".
std::string nondeterminism_text(const std::string& where);

std::optional<std::string> hidden_assembly(const scheduler::Audit& audit);
// For a failure that comes of missing order between threads: the code that may have given it.
std::optional<std::string> unseen_order(const scheduler::Audit& audit);

// The threads of this process, besides the caller, which no fork has.
std::size_t outside_threads();
// If the failure is a wait that one of those threads might have ended.
std::optional<std::string> wait_for_outside_thread(const Failure& failure);

bool debugger_attached();

}  // namespace linsift::checker
