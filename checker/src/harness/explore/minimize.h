// Shrinks a failing execution: first its scenario, then its preemptions, then its stale reads and
// spurious events. The budget is a count, so the result is the same on any machine.
#pragma once

#include <optional>

#include "campaign/task.h"
#include "explore/runner.h"

namespace linsift::checker {

// The findings of the smallest execution that fails as `kind` in a fresh process, traced for its
// report. Nothing if `found` itself does not. If the user interrupts, the smallest so far.
std::optional<Findings> confirm_and_shrink(const Task& task, FailureKind kind, const Sample& found);

}  // namespace linsift::checker
