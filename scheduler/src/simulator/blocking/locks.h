// What all simulated locks and condition variables share. Call these inside a sim::Hook.
#pragma once

#include <cstdint>
#include <ctime>

#include "runtime/sim.h"

// Stands in for the C function `name`, whose first parameter is the object `o`. A simulated call
// answers the expression `simulation`.
// NOLINTBEGIN(bugprone-macro-parentheses): the lists bring their own.
#define LINSIFT_SIMULATE(name, parameters, arguments, simulation) \
  LINSIFT_EXPORT(int, name, LINSIFT_UNWRAP parameters) {          \
    if (!sim::simulates(o)) return LINSIFT_NEXT(name) arguments;  \
    const sim::Hook hook(LINSIFT_CALLER);                         \
    return simulation;                                            \
  }
// NOLINTEND(bugprone-macro-parentheses)
#define LINSIFT_UNWRAP(...) __VA_ARGS__

namespace linsift::scheduler {

// The deadline of a try-lock: it does not wait, and no time passes.
inline constexpr Time kAtOnce = -1;

// Saturates at kNever.
Time nanoseconds(const timespec& time);
inline Time deadline_of(const timespec* time) {
  return time != nullptr ? std::max<Time>(nanoseconds(*time), 0) : kNever;
}

template <class T>
Access access_to(AccessKind kind, const volatile T* object) {
  return {address_of(object), sizeof(T), kind};
}

// Marks the object's first word, which any way of initialising it sets again. Answers 0.
int destroy(void* object);
// sim::begin_access, for an object that must not have been destroyed.
void begin_use(const Access& access);

// Tries `take`, which must change nothing unless it answers true, until it does or time is up.
// `holder` answers which thread is in the way, or -1.
template <class T, class Take, class Holder>
bool lock(T* object, Time deadline, Take take, Holder holder, bool shared = false) {
  Access access = access_to(AccessKind::kLock, object);
  access.waits = !shared && deadline == kNever && sim::may_wait();
  Access failed = access;
  failed.kind = AccessKind::kFailedLock;
  for (bool again = false; begin_use(access), !take(); again = true) {
    // To be woken and lose the lock again is no loop of the thread's own.
    again ? sim::end_retry(failed) : sim::end_access(failed);
    if (deadline == kAtOnce || !sim::wait({access, deadline, holder()})) return false;
  }
  sim::acquire(access.address);
  sim::end_access(access, {.changed = true});
  return true;
}

// Readers release a key of their own, which only writers acquire, so that they do not order each
// other.
inline std::uintptr_t readers_key(const volatile void* lock) { return address_of(lock) + 4; }

// `give` frees the lock, and answers false if the thread had no right to. Its waiters all try
// again.
template <class T, class Give>
void unlock(T* object, bool shared, Give give) {
  const Access access = access_to(AccessKind::kUnlock, object);
  begin_use(access);
  sim::release(shared ? readers_key(object) : access.address);
  const bool held = give();
  sim::end_access(access, {.changed = true});
  if (!held) sim::fail(End::kCrash, "a lock was released by a thread that did not hold it");
  sim::wake(AccessKind::kLock, access.address);
}

// A reader-writer lock, in the first word of a lock whose bytes are zeros when it is free.
struct SharedLock {
  bool take(bool shared, Time deadline);
  void give();
  bool is_mine() const { return writer == sim::self().id + 1; }

  std::uint16_t unused;  // Abseil's destructor reads flags here.
  std::uint16_t writer;  // The thread's number plus one.
  std::uint32_t readers;
};

// Runs `leave`, which gives up a lock, and waits in the same step. False if time ran out.
template <class Leave>
bool wait_on(const Blocked& condition, Leave leave) {
  begin_use(condition.on);
  sim::end_access(condition.on);
  sim::extend_step();
  leave();
  return sim::wakes_spuriously(condition.on) || sim::wait(condition);
}

void notify(const Access& condition, bool all);

}  // namespace linsift::scheduler
