#include "latch/counter.h"

#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <climits>

namespace linsift::scheduler {
namespace {

using Clock = std::chrono::steady_clock;
using std::chrono::microseconds;
using std::chrono::milliseconds;

// A yield hands another process a whole time slice, where a sleeper that is woken preempts it. So
// after a slow yield a thread does without for a while.
constexpr microseconds kSlowYield(500);
constexpr milliseconds kAbstinence(100);
constexpr microseconds kYielding(200);
thread_local Clock::time_point next_yield;

bool reached(std::uint32_t value, std::uint32_t goal) {
  return static_cast<std::int32_t>(value - goal) >= 0;
}

}  // namespace

void Counter::advance(std::uint32_t goal) {
  if (value_.fetch_add(1) + 1 == goal && sleepers_.load() != 0) {
    syscall(SYS_futex, &value_, FUTEX_WAKE_PRIVATE, INT_MAX, nullptr, nullptr, 0);
  }
}

void Counter::await(std::uint32_t goal, std::chrono::nanoseconds spin) {
  // No pause instruction: it lasts longer than most of the races that are sought.
  const auto seen_soon = [&] {
    for (int i = 0; i < 256; ++i) {
      if (reached(value_.load(std::memory_order_acquire), goal)) return true;
    }
    return false;
  };
  if (seen_soon()) return;
  const Clock::time_point start = Clock::now();
  for (Clock::time_point now = start;;) {
    const bool yields = now - start >= spin;
    if (yields && (now < next_yield || now - start >= spin + kYielding)) break;
    if (yields) sched_yield();
    const bool seen = seen_soon();
    if (seen && !yields) return;
    const Clock::time_point before = now;
    now = Clock::now();
    if (yields && now - before > kSlowYield) next_yield = now + kAbstinence;
    if (seen) return;
  }

  sleepers_.fetch_add(1);
  for (std::uint32_t value = 0; !reached(value = value_.load(), goal);) {
    syscall(SYS_futex, &value_, FUTEX_WAIT_PRIVATE, value, nullptr, nullptr, 0);
  }
  sleepers_.fetch_sub(1);
}

}  // namespace linsift::scheduler
