// Stops a monitor whose time has run out. Each of its passes begins by making a table, so that is
// where the clock is read: see large_vector.h.
#pragma once

#include <chrono>
#include <optional>

namespace linsift::checker::monitors {

struct OutOfTime {};

// Of the monitor that this thread is running.
inline thread_local std::optional<std::chrono::steady_clock::time_point> current_deadline;

inline void check_deadline() {
  if (current_deadline && std::chrono::steady_clock::now() >= *current_deadline) throw OutOfTime();
}

}  // namespace linsift::checker::monitors
