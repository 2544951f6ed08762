// Clocks, sleeps and yields. Time is virtual: a sleep moves the clock and waits for nothing.
#include <sys/time.h>
#include <unistd.h>

#include <ctime>

#include "blocking/locks.h"

namespace linsift::scheduler {
namespace {

constexpr Time kMicrosecond = 1000;
constexpr Time kSecond = 1'000'000'000;
constexpr Access kYield{.kind = AccessKind::kYield};

void yield_until(Time until, std::uintptr_t site) {
  const InHook hook(site);
  settle();
  complete(kYield, 0);
  if (until == kNever) block(kYield);
  rt.now = std::max(rt.now, until);
  if (persists_with(kYield)) return;
  rt.pending[me().id] = kYield;
  ++rt.execution.steps;
  pass_on(true);
  me().chosen = true;
}

// For a thread that spins the clock runs ever faster, so that a loop with a deadline of even hours
// ends well before it would count as a livelock.
Time read_clock(std::uintptr_t site) {
  const InHook hook(site);
  if (me().tired) {
    settle();
    switch_point(kYield);
  }
  sight(kYield, 0);
  // A loop that keeps the time in shared memory never looks like a spin.
  constexpr Time kPatientReads = 1000;
  const Time tries =
      std::min<Time>(std::max<Time>(me().tries, ++rt.clock_reads - kPatientReads), 100'000);
  return rt.now = std::min(after(kMicrosecond + 16 * tries * tries), kNever - 1);
}

}  // namespace

LINSIFT_EXPORT(int, clock_gettime, clockid_t clock, timespec* time) {
  if (!mode.simulating) return LINSIFT_NEXT(clock_gettime)(clock, time);
  const Time now = read_clock(LINSIFT_CALLER);
  *time = {now / kSecond, now % kSecond};
  return 0;
}

LINSIFT_EXPORT(int, gettimeofday, timeval* time, void* zone) {
  if (!mode.simulating) return LINSIFT_NEXT(gettimeofday)(time, zone);
  const Time now = read_clock(LINSIFT_CALLER);
  *time = {now / kSecond, now % kSecond / kMicrosecond};
  return 0;
}

LINSIFT_EXPORT(time_t, time, time_t* seconds) {
  if (!mode.simulating) return LINSIFT_NEXT(time)(seconds);
  const time_t now = read_clock(LINSIFT_CALLER) / kSecond;
  if (seconds != nullptr) *seconds = now;
  return now;
}

LINSIFT_EXPORT(int, sched_yield) {
  if (!mode.simulating) return LINSIFT_NEXT(sched_yield)();
  yield_until(0, LINSIFT_CALLER);
  return 0;
}

LINSIFT_EXPORT(int, nanosleep, const timespec* time, timespec* left) {
  if (!mode.simulating) return LINSIFT_NEXT(nanosleep)(time, left);
  yield_until(after(nanoseconds(*time)), LINSIFT_CALLER);
  return 0;
}

LINSIFT_EXPORT(int, clock_nanosleep, clockid_t clock, int flags, const timespec* time,
               timespec* left) {
  if (!mode.simulating) return LINSIFT_NEXT(clock_nanosleep)(clock, flags, time, left);
  const Time given = nanoseconds(*time);
  yield_until((flags & TIMER_ABSTIME) != 0 ? given : after(given), LINSIFT_CALLER);
  return 0;
}

LINSIFT_EXPORT(int, usleep, useconds_t microseconds) {
  if (!mode.simulating) return LINSIFT_NEXT(usleep)(microseconds);
  yield_until(after(microseconds * kMicrosecond), LINSIFT_CALLER);
  return 0;
}

LINSIFT_EXPORT(unsigned, sleep, unsigned seconds) {
  if (!mode.simulating) return LINSIFT_NEXT(sleep)(seconds);
  yield_until(after(seconds * kSecond), LINSIFT_CALLER);
  return 0;
}

}  // namespace linsift::scheduler
