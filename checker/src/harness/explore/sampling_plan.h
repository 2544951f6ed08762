// The plan of a sampling search: which scenarios, and which strategies for each.
#pragma once

#include <memory>

#include "campaign/task.h"

namespace linsift::checker {

// The task must outlive it.
std::unique_ptr<Plan> sampling_plan(const Task& task, const Quota& quota);

}  // namespace linsift::checker
