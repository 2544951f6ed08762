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

bool SharedLock::take(bool shared, Time deadline) {
  const auto try_take = [&] {
    if (writer != 0 || (!shared && readers != 0)) return false;
    if (shared) {
      ++readers;
    } else {
      writer = static_cast<std::uint16_t>(sim::self().id + 1);
      sim::acquire(readers_key(this));
    }
    return true;
  };
  return lock(
      this, deadline, try_take, [&] { return writer - 1; }, shared);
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
