#include "workers/watchdog.h"

#include <time.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <string>

namespace linsift::checker {
namespace {

using std::chrono::nanoseconds;

nanoseconds processor_time(pid_t pid) {
  clockid_t clock = 0;
  timespec time = {};
  if (clock_getcpuclockid(pid, &clock) != 0 || clock_gettime(clock, &time) != 0) return {};
  return std::chrono::seconds(time.tv_sec) + nanoseconds(time.tv_nsec);
}

// True also where there is no /proc: then the wall clock is all that there is to go by.
bool all_asleep(pid_t pid) {
  std::error_code error;
  std::filesystem::directory_iterator task("/proc/" + std::to_string(pid) + "/task", error);
  for (; !error && task != std::filesystem::directory_iterator(); task.increment(error)) {
    std::string line;
    std::getline(std::ifstream(task->path() / "stat"), line);
    const std::size_t name_end = line.rfind(") ");
    if (name_end == std::string::npos) continue;
    const char state = line[name_end + 2];
    if (state != 'S' && state != 'Z') return false;
  }
  return true;
}

}  // namespace

Watchdog::Finding Watchdog::look(pid_t pid, std::uint64_t progress, nanoseconds timeout) {
  // A longer gap between looks means that this process was stopped or starved as well.
  constexpr nanoseconds kLongestGap = std::chrono::milliseconds(100);
  const auto now = std::chrono::steady_clock::now();
  const nanoseconds gap = std::min<nanoseconds>(now - looked_, kLongestGap);
  const nanoseconds total = processor_time(pid);
  const nanoseconds used = std::clamp(total - processor_, nanoseconds(0), gap);
  looked_ = now;
  processor_ = total;

  if (progress != progress_) {
    progress_ = progress;
    asleep_ = spinning_ = {};
    return Finding::kAlive;
  }
  spinning_ += used;
  if (all_asleep(pid)) asleep_ += gap - used;
  if (asleep_ + spinning_ < timeout) return Finding::kAlive;
  return spinning_ > asleep_ ? Finding::kSpinning : Finding::kAsleep;
}

}  // namespace linsift::checker
