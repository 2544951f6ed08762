#include "blocking/locks.h"

namespace linsift::scheduler {
namespace {

constexpr std::uint64_t kDestroyed = 0xdead'dead'dead'dead;

}  // namespace

Time nanoseconds(const timespec& time) {
  constexpr Time kSecond = 1'000'000'000;
  if (time.tv_sec >= kNever / kSecond) return kNever;
  return std::max<Time>(time.tv_sec, -1) * kSecond + time.tv_nsec;
}

std::optional<Time> origin_of(clockid_t clock) {
  // More than any real machine has been up, so that it never seems to go back.
  constexpr Time kUptime = 100'000'000'000'000'000;
  switch (clock) {
    case CLOCK_REALTIME:
    case CLOCK_REALTIME_COARSE:
    case CLOCK_REALTIME_ALARM:
    case CLOCK_TAI:
      return 0;
    case CLOCK_MONOTONIC:
    case CLOCK_MONOTONIC_RAW:
    case CLOCK_MONOTONIC_COARSE:
    case CLOCK_BOOTTIME:
    case CLOCK_BOOTTIME_ALARM:
      return sim::start_time() - kUptime;
    case CLOCK_PROCESS_CPUTIME_ID:
    case CLOCK_THREAD_CPUTIME_ID:
      return sim::start_time();
    default:  // Negative ones count the processor time of a given thread.
      return clock < 0 ? std::optional(sim::start_time()) : std::nullopt;
  }
}

std::optional<Time> deadline_of(clockid_t clock, const timespec* time) {
  if (time == nullptr) return kNever;
  const std::optional<Time> origin = origin_of(clock);
  if (!origin || !is_valid(*time)) return std::nullopt;
  return std::clamp<Time>(nanoseconds(*time), 0, kNever - *origin) + *origin;
}

int destroy(void* object) {
  sim::plain(address_of(object), sizeof kDestroyed, true);
  if (sim::wake(AccessKind::kWait, address_of(object)) +
          sim::wake(AccessKind::kLock, address_of(object)) >
      0) {
    sim::fail(End::kUseAfterFree, "it destroyed what another thread was waiting on");
  }
  *static_cast<std::uint64_t*>(object) = kDestroyed;
  return 0;
}

void begin_use(const Access& access) {
  sim::begin_access(access);
  if (access.size < sizeof kDestroyed ||
      *static_cast<const std::uint64_t*>(pointer_to(access.address)) != kDestroyed) {
    return;
  }
  sim::end_access(access);
  sim::fail(End::kUseAfterFree,
            "a mutex, condition variable, semaphore or barrier was used after it was destroyed");
}

bool SharedLock::take(bool shared, Time deadline, bool prefers_writers) {
  const auto try_take = [&] {
    if (writer != 0 || (shared ? waiting_writers != 0 : readers != 0)) return false;
    if (shared) {
      ++readers;
    } else {
      writer = static_cast<std::uint16_t>(sim::self().id + 1);
      sim::acquire(readers_key(this));
    }
    return true;
  };
  const auto count_waiting = [&](int change) {
    sim::extend_step();
    begin_use(access_to(AccessKind::kWait, this));
    waiting_writers = static_cast<std::uint16_t>(waiting_writers + change);
    sim::end_access(access_to(AccessKind::kWait, this), {.changed = true});
  };
  bool queued = false;
  const auto holder = [&] {
    if (prefers_writers && !shared && !std::exchange(queued, true)) count_waiting(1);
    return writer - 1;
  };
  const bool taken = lock(this, deadline, try_take, holder, !shared && !prefers_writers);
  if (queued && taken) --waiting_writers;
  if (queued && !taken) {
    count_waiting(-1);
    sim::wake(AccessKind::kLock, address_of(this));
  }
  return taken;
}

void SharedLock::give() {
  const bool shared = !is_mine();
  unlock(this, shared, [&] {
    if (shared && readers == 0) return false;
    shared ? --readers : writer = 0;
    return true;
  });
}

void notify(const Access& condition, bool all) {
  begin_use(condition);
  sim::end_access(condition);
  sim::wake(AccessKind::kWait, condition.address, all ? kMaxThreads : 1);
}

}  // namespace linsift::scheduler
