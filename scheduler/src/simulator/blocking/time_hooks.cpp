// Clocks, sleeps and yields. Time is virtual: see runtime/clock.h.
#include <sys/time.h>
#include <unistd.h>

#include <ctime>

#include "blocking/posix.h"

namespace linsift::scheduler {
namespace {

constexpr Time kMicrosecond = 1000;
constexpr Time kSecond = 1'000'000'000;

int get_time_of_day(timeval* time) {
  const Time now = sim::read_clock();
  if (time != nullptr) *time = {now / kSecond, now % kSecond / kMicrosecond};
  return 0;
}

time_t get_seconds(time_t* seconds) {
  const time_t now = sim::read_clock() / kSecond;
  if (seconds != nullptr) *seconds = now;
  return now;
}

int sleep_for(Time duration) {
  sim::sleep_until(sim::deadline_after(duration));
  return 0;
}

}  // namespace

long posix::get_time(clockid_t clock, timespec* time) {
  const std::optional<Time> origin = origin_of(clock);
  if (!origin) return -EINVAL;
  const Time now = sim::read_clock() - *origin;
  sim::will_write(address_of(time), sizeof *time);
  *time = {now / kSecond, now % kSecond};
  return 0;
}

long posix::sleep_on(clockid_t clock, int flags, const timespec* time) {
  if (time == nullptr) return -EFAULT;
  const std::optional<Time> deadline = deadline_of(clock, time);
  if (!deadline || time->tv_sec < 0 || clock == CLOCK_THREAD_CPUTIME_ID) return -EINVAL;
  if ((flags & TIMER_ABSTIME) == 0) return sleep_for(nanoseconds(*time));
  sim::sleep_until(*deadline);
  return 0;
}

LINSIFT_STAND_IN(long, clock_gettime, (clockid_t c, timespec* t), (c, t),
                 with_errno(posix::get_time(c, t)))
LINSIFT_STAND_IN(int, timespec_get, (timespec * t, int base), (t, base),
                 base == TIME_UTC && posix::get_time(CLOCK_REALTIME, t) == 0 ? base : 0)
LINSIFT_STAND_IN(int, gettimeofday, (timeval * t, void* zone), (t, zone), get_time_of_day(t))
LINSIFT_STAND_IN(time_t, time, (time_t * t), (t), get_seconds(t))
LINSIFT_STAND_IN(clock_t, clock, (), (), (sim::read_clock() - sim::start_time()) / kMicrosecond)

LINSIFT_STAND_IN(int, sched_yield, (), (), sleep_for(0))
LINSIFT_STAND_IN(long, nanosleep, (const timespec* t, timespec* left), (t, left),
                 with_errno(posix::sleep_on(CLOCK_MONOTONIC, 0, t)))
LINSIFT_STAND_IN(long, clock_nanosleep, (clockid_t c, int flags, const timespec* t, timespec* left),
                 (c, flags, t, left), -posix::sleep_on(c, flags, t))
LINSIFT_STAND_IN(int, usleep, (useconds_t n), (n), sleep_for(n* kMicrosecond))
LINSIFT_STAND_IN(int, sleep, (unsigned n), (n), sleep_for(n* kSecond))

}  // namespace linsift::scheduler
