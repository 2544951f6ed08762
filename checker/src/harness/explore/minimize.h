// Shrinks a failing execution: first its scenario, then its preemptions, then its stale reads and
// spurious events. The budget is a count, so the result is the same on any machine.
#pragma once

#include <vector>

#include "explore/runner.h"
#include "explore/task.h"

namespace linsift::checker {

// Ever smaller executions that failed as `kind` in one worker, the smallest last. None of them has
// been confirmed in a fresh process. If the user interrupts, those so far.
std::vector<Sample> minimize(const Task& task, FailureKind kind, const Sample& failing);

}  // namespace linsift::checker
