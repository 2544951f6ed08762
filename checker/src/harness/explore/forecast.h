// The estimate that comes before an exhaustive search.
#pragma once

#include <cstdint>
#include <optional>

#include "campaign/task.h"

namespace linsift::checker {

// About how many executions the task needs. If they will take a while, it says so on standard
// error, with the time. Nothing if the search has no set size, or a probe did not pass.
std::optional<std::uint64_t> forecast(const Task& task, Deadline deadline);

}  // namespace linsift::checker
