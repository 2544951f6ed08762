// Things done once: function-local statics, and pthread_once with std::call_once on top of it.
#include <pthread.h>

#include "blocking/locks.h"
#include "runtime/atomics.h"

namespace linsift::scheduler {
namespace {

// The ABI's guard: the compiler loads `done` itself, with acquire, and calls us only while it is 0.
struct Guard {
  std::uint8_t done;
  std::uint8_t holder;  // The thread's number plus one.
};

// Takes the right to initialise, or answers false if that has been done.
template <class IsDone>
bool begin_once(std::uint8_t* holder, IsDone is_done) {
  bool first = false;
  const auto take = [&] {
    if (*holder != 0) return false;
    first = !is_done();
    if (first) *holder = static_cast<std::uint8_t>(me().id + 1);
    return true;
  };
  lock(holder, kNever, take, [&] { return *holder - 1; });
  return first;
}

// glibc marks a pthread_once_t as done with this bit of its first byte; the second is ours.
constexpr std::uint8_t kOnceDone = 2;

int run_once(pthread_once_t* once, void (*initialise)()) {
  auto* guard = reinterpret_cast<Guard*>(once);
  // One that was done before the run may bear ThreadSanitizer's mark instead.
  if (!begin_once(&guard->holder, [&] { return *once != 0; })) return 0;
  const std::uintptr_t site = me().site;
  const auto finish = [&](std::uint8_t done) {
    me().site = site;
    unlock(&guard->holder, false, [&] {
      claim(access_to(AccessKind::kWrite, guard));
      *guard = {done, 0};
    });
  };
  try {
    const InUserCode user;
    initialise();
  } catch (...) {
    finish(0);
    throw;
  }
  finish(kOnceDone);
  return 0;
}

}  // namespace

// What a runtime library sets up once it keeps for good, so that runs outside the simulation.
LINSIFT_EXPORT(int, pthread_once, pthread_once_t* once, void (*initialise)()) {
  if (!mode.simulating) return LINSIFT_NEXT(pthread_once)(once, initialise);
  const bool simulated = simulates(once);
  const InHook hook(LINSIFT_CALLER);
  return simulated ? run_once(once, initialise) : LINSIFT_NEXT(pthread_once)(once, initialise);
}

LINSIFT_EXPORT(int, __cxa_guard_acquire, Guard* guard) {
  if (simulates(guard)) {
    const InHook hook(LINSIFT_CALLER);
    return begin_once(&guard->holder, [&] { return guard->done != 0; }) ? 1 : 0;
  }
  if (!mode.taken_over) return LINSIFT_NEXT(__cxa_guard_acquire)(guard);
  // One real thread runs all of this process, and ThreadSanitizer must see no edge of our making.
  // `holder` remembers whether to simulate again afterwards.
  if (guard->done != 0) return 0;
  guard->holder = std::exchange(mode.simulating, false) ? 1 : 0;
  return 1;
}

#define LINSIFT_END_GUARD(name, value)                                        \
  LINSIFT_EXPORT(void, name, Guard* guard) {                                  \
    if (simulates(guard)) {                                                   \
      const InHook hook(LINSIFT_CALLER);                                      \
      atomic_store<std::uint8_t>(&guard->done, value, MemoryOrder::kRelease); \
      me().chosen = true;                                                     \
      unlock(&guard->holder, false, [&] { guard->holder = 0; });              \
    } else if (mode.taken_over) {                                             \
      guard->done = value;                                                    \
      mode.simulating = std::exchange(guard->holder, 0) != 0;                 \
    } else {                                                                  \
      LINSIFT_NEXT(name)(guard);                                              \
    }                                                                         \
  }
LINSIFT_END_GUARD(__cxa_guard_release, 1)
LINSIFT_END_GUARD(__cxa_guard_abort, 0)

}  // namespace linsift::scheduler
