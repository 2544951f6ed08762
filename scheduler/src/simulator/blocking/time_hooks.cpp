// Clocks, sleeps and yields. Time is virtual: see runtime/clock.h.
#include <sys/time.h>
#include <unistd.h>

#include <ctime>

#include "blocking/locks.h"

namespace linsift::scheduler {
namespace {

constexpr Time kMicrosecond = 1000;
constexpr Time kSecond = 1'000'000'000;

[[gnu::always_inline]] inline Time read_clock(std::uintptr_t site) {
  const sim::Hook hook(site);
  return sim::read_clock();
}

[[gnu::always_inline]] inline int sleep_for(Time duration, std::uintptr_t site) {
  const sim::Hook hook(site);
  sim::sleep_until(sim::deadline_after(duration));
  return 0;
}

}  // namespace

LINSIFT_EXPORT(int, clock_gettime, clockid_t clock, timespec* time) {
  if (!sim::simulating()) return LINSIFT_NEXT(clock_gettime)(clock, time);
  const Time now = read_clock(LINSIFT_CALLER);
  *time = {now / kSecond, now % kSecond};
  return 0;
}

LINSIFT_EXPORT(int, gettimeofday, timeval* time, void* zone) {
  if (!sim::simulating()) return LINSIFT_NEXT(gettimeofday)(time, zone);
  const Time now = read_clock(LINSIFT_CALLER);
  *time = {now / kSecond, now % kSecond / kMicrosecond};
  return 0;
}

LINSIFT_EXPORT(time_t, time, time_t* seconds) {
  if (!sim::simulating()) return LINSIFT_NEXT(time)(seconds);
  const time_t now = read_clock(LINSIFT_CALLER) / kSecond;
  if (seconds != nullptr) *seconds = now;
  return now;
}

LINSIFT_EXPORT(int, sched_yield) {
  if (!sim::simulating()) return LINSIFT_NEXT(sched_yield)();
  return sleep_for(0, LINSIFT_CALLER);
}

LINSIFT_EXPORT(int, nanosleep, const timespec* time, timespec* left) {
  if (!sim::simulating()) return LINSIFT_NEXT(nanosleep)(time, left);
  return sleep_for(nanoseconds(*time), LINSIFT_CALLER);
}

LINSIFT_EXPORT(int, clock_nanosleep, clockid_t clock, int flags, const timespec* time,
               timespec* left) {
  if (!sim::simulating()) return LINSIFT_NEXT(clock_nanosleep)(clock, flags, time, left);
  if ((flags & TIMER_ABSTIME) == 0) return sleep_for(nanoseconds(*time), LINSIFT_CALLER);
  const sim::Hook hook(LINSIFT_CALLER);
  sim::sleep_until(nanoseconds(*time));
  return 0;
}

LINSIFT_EXPORT(int, usleep, useconds_t microseconds) {
  if (!sim::simulating()) return LINSIFT_NEXT(usleep)(microseconds);
  return sleep_for(microseconds * kMicrosecond, LINSIFT_CALLER);
}

LINSIFT_EXPORT(unsigned, sleep, unsigned seconds) {
  if (!sim::simulating()) return LINSIFT_NEXT(sleep)(seconds);
  return sleep_for(seconds * kSecond, LINSIFT_CALLER);
}

}  // namespace linsift::scheduler
