// What all simulated locks and condition variables share. Call these inside an InHook.
#pragma once

#include <cstdint>
#include <ctime>

#include "runtime/accesses.h"

// Stands in for the C function `name`, whose first parameter is the object `o`. A simulated call
// answers the expression `simulation`.
// NOLINTBEGIN(bugprone-macro-parentheses): the lists bring their own.
#define LINSIFT_SIMULATE(name, parameters, arguments, simulation) \
  LINSIFT_EXPORT(int, name, LINSIFT_UNWRAP parameters) {          \
    if (!simulates(o)) return LINSIFT_NEXT(name) arguments;       \
    const InHook hook(LINSIFT_CALLER);                            \
    return simulation;                                            \
  }
// NOLINTEND(bugprone-macro-parentheses)
#define LINSIFT_UNWRAP(...) __VA_ARGS__

namespace linsift::scheduler {

// The deadline of a try-lock: it does not wait, and no time passes.
inline constexpr Time kAtOnce = -1;

Time nanoseconds(const timespec& time);
// Saturates at kNever.
Time after(Time duration);
inline Time deadline_of(const timespec* time) {
  return time != nullptr ? std::max<Time>(nanoseconds(*time), 0) : kNever;
}

template <class T>
Access access_to(AccessKind kind, const volatile T* object) {
  return {address_of(object), sizeof(T), kind};
}

// Tries `take`, which must change nothing unless it answers true, until it does or time is up.
// `holder` answers which thread is in the way, or -1.
template <class T, class Take, class Holder>
bool lock(T* object, Time deadline, Take take, Holder holder, bool shared = false) {
  Access access = access_to(AccessKind::kLock, object);
  // The order tells a tracing strategy that any holder keeps this thread out, and that it will
  // wait.
  if (!shared && deadline == kNever && !rt.non_blocking) access.order = MemoryOrder::kAcquire;
  Access failed = access;
  failed.kind = AccessKind::kFailedLock;
  while (true) {
    approach(access);
    if (take()) break;
    complete(failed, 0);
    if (deadline == kAtOnce || !block(access, deadline, holder())) return false;
  }
  acquire(access.address);
  complete(access, 0);
  return true;
}

// Readers release a key of their own, which only writers acquire, so that they do not order each
// other.
inline std::uintptr_t readers_key(const volatile void* lock) { return address_of(lock) + 4; }

// `give` frees the lock. Its waiters all try again.
template <class T, class Give>
void unlock(T* object, bool shared, Give give) {
  const Access access = access_to(AccessKind::kUnlock, object);
  approach(access);
  release(shared ? readers_key(object) : access.address);
  give();
  complete(access, 0);
  changed(access);
  wake(waiters(AccessKind::kLock, access.address));
}

// A reader-writer lock, in the first word of a lock whose bytes are zeros when it is free.
struct SharedLock {
  bool take(bool shared, Time deadline);
  void give();
  bool is_mine() const { return writer == me().id + 1; }

  std::uint16_t unused;  // Abseil's destructor reads flags here.
  std::uint16_t writer;  // The thread's number plus one.
  std::uint32_t readers;
};

// Runs `leave`, which gives up a lock, and waits in the same step. False if time ran out.
template <class Leave>
bool wait_on(const Access& condition, Time deadline, Leave leave) {
  approach(condition);
  RawEvent* event = complete(condition, 0);
  const auto index = event != nullptr ? me().last_event : -1;
  me().chosen = true;
  leave();
  if (!fails_spuriously()) return block(condition, deadline);
  if (index >= 0) rt.trace.events[index].spurious = true;
  emit({condition.address, condition.size, AccessKind::kTimeout});
  return true;
}

void notify(const Access& condition, bool all);

}  // namespace linsift::scheduler
