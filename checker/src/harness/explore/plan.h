// The plans of the searches on simulated threads, and their budgets.
#pragma once

#include <cstdint>
#include <memory>

#include "campaign/task.h"
#include "scenario/enumeration.h"

namespace linsift::checker {

// For sampling or exhaustive search, as the task says. The task must outlive it.
std::unique_ptr<Plan> plan_of(const Task& task);

// With no deadline.
Quota quota_of(const Task& task);

// What the flags fix.
scheduler::Settings settings_of(const Options& options);

// Of the scenarios that exhaustive search enumerates.
Extent extent_of(const Options& options);
bool tries_every_order(const Definition& definition);

// Into how many units a shard splits its part of a fixed scenario, in exhaustive search.
std::uint32_t split_of(const Options& options);

}  // namespace linsift::checker
