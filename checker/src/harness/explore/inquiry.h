// An inquiry takes a task from the first execution to a verdict that can be believed.
//
// Workers run many executions in one process, and the engine undoes what each one wrote. State that
// it cannot undo could fake a failure or hide one. So a failure counts only once it repeats in a
// fresh process, and at any sign of such state the search goes on with a process per execution.
#pragma once

#include "absl/status/statusor.h"
#include "explore/explore.h"
#include "explore/task.h"

namespace linsift::checker {

absl::StatusOr<Survey> inquire(const Task& task);

}  // namespace linsift::checker
