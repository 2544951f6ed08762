// An exploration takes a task from the first execution to findings that can be believed.
//
// Workers run many executions in one process, and the engine undoes what each one wrote. State that
// it cannot undo could fake a failure or hide one. So a failure counts only once it repeats in a
// fresh process, and at any sign of such state the search goes on with a process per execution.
#pragma once

#include "campaign/task.h"
#include "explore/explore.h"

namespace linsift::checker {

// Searches, confirms, shrinks, and confirms again. The limits have not been applied yet.
absl::StatusOr<Survey> run_exploration(const Task& task);

}  // namespace linsift::checker
