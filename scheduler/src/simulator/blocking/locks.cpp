#include "blocking/locks.h"

namespace linsift::scheduler {

Time nanoseconds(const timespec& time) {
  constexpr Time kSecond = 1'000'000'000;
  if (time.tv_sec >= kNever / kSecond) return kNever;
  return std::max<Time>(time.tv_sec, -1) * kSecond + time.tv_nsec;
}

Time after(Time duration) {
  return duration >= kNever - rt.now ? kNever : rt.now + std::max<Time>(duration, 0);
}

bool SharedLock::take(bool shared, Time deadline) {
  const auto try_take = [&] {
    if (writer != 0 || (!shared && readers != 0)) return false;
    if (shared) {
      ++readers;
    } else {
      writer = static_cast<std::uint16_t>(me().id + 1);
      acquire(readers_key(this));
    }
    return true;
  };
  return lock(
      this, deadline, try_take, [&] { return writer - 1; }, shared);
}

void SharedLock::give() {
  const bool shared = !is_mine();
  unlock(this, shared, [&] {
    if (shared && readers == 0) end_run(End::kCrash, "a lock was released that was not held");
    shared ? --readers : writer = 0;
  });
}

void notify(const Access& condition, bool all) {
  approach(condition);
  complete(condition, 0);
  const ThreadSet waiting = waiters(AccessKind::kWait, condition.address);
  wake(all ? waiting : choose_waiter(waiting));
}

}  // namespace linsift::scheduler
