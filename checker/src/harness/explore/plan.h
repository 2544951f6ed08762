// The plans of the searches on simulated threads, and their budgets.
#pragma once

#include <memory>

#include "campaign/task.h"

namespace linsift::checker {

// For sampling or exhaustive search, as the task says. The task must outlive it.
std::unique_ptr<Plan> plan_of(const Task& task);

// With no deadline.
Quota quota_of(const Task& task);

// What the flags fix.
scheduler::Settings settings_of(const Options& options);

}  // namespace linsift::checker
