// Shrinks a failure of real threads by repeated trials, and measures how often it still fails.
#pragma once

#include "campaign/task.h"
#include "results/failure.h"

namespace linsift::checker {

// The result has the same kind. It is `failure` itself if nothing smaller fails.
Failure shrink_by_trials(const Task& task, Failure failure);

}  // namespace linsift::checker
