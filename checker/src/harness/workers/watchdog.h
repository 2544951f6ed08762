// Watchdog: tells a process that hangs from one that a loaded machine is starving.
//
// Time counts against the process only while it uses the processor or all its threads sleep. Time
// in which it waits for a core or the disk, or is stopped, does not.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <cstdint>

namespace linsift::checker {

class Watchdog {
 public:
  enum class Finding : std::uint8_t { kAlive, kAsleep, kSpinning };

  // Call it every few tens of milliseconds. `progress` is any number that changes as work goes on.
  Finding look(pid_t pid, std::uint64_t progress, std::chrono::nanoseconds timeout);

 private:
  std::uint64_t progress_ = UINT64_MAX;
  std::chrono::steady_clock::time_point looked_;
  std::chrono::nanoseconds processor_{};  // The process's total at the last look.
  std::chrono::nanoseconds asleep_{};     // These two since the last progress.
  std::chrono::nanoseconds spinning_{};
};

}  // namespace linsift::checker
