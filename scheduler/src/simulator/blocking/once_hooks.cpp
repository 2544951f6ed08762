// Things done once: function-local statics, and pthread_once with std::call_once on top of it.
#include <pthread.h>

#include "blocking/posix.h"
#include "glibc/locks.h"

namespace linsift::scheduler {
namespace {

// What the C++ runtime sets up once is not rewound, so its guards are as real as the C library's.
bool is_simulated_once(const void* guard) {
  return sim::simulates(guard) &&
         sim::modules().owner_of(address_of(guard)) != Module::Owner::kCppRuntime;
}

// The ABI's guard: the compiler loads `done` itself, with acquire, and calls us only while it is 0.
struct Guard {
  std::uint8_t done;
  std::uint8_t holder;  // The thread's number plus one, or kHighNumber.
};

constexpr int kHighNumber = 255;

// Takes the right to initialise, or answers false if that has been done.
template <class IsDone>
bool begin_once(std::uint8_t* holder, IsDone is_done) {
  bool first = false;
  const auto take = [&] {
    if (*holder != 0) return false;
    first = !is_done();
    if (first) *holder = static_cast<std::uint8_t>(std::min(sim::self().id + 1, kHighNumber));
    return true;
  };
  lock(holder, kNever, take, [&] { return *holder == kHighNumber ? -1 : *holder - 1; });
  return first;
}

}  // namespace

// A Guard serves for a pthread_once_t too, of which glibc uses only the first byte.
int posix::run_once(pthread_once_t* once, void (*initialise)()) {
  auto* guard = reinterpret_cast<Guard*>(once);
  // One that was done before the run may bear ThreadSanitizer's mark instead.
  if (!begin_once(&guard->holder, [&] { return *once != 0; })) return 0;
  const auto finish = [&](std::uint8_t done) {
    unlock(&guard->holder, false, [&] {
      sim::will_write(address_of(guard), sizeof *guard);
      *guard = {done, 0};
      return true;
    });
  };
  try {
    const sim::UserCode user;
    initialise();
  } catch (...) {
    finish(0);
    throw;
  }
  finish(glibc::kOnceDone);
  return 0;
}

// What a runtime library sets up once it keeps for good, so that runs outside the simulation.
LINSIFT_EXPORT(int, pthread_once, pthread_once_t* once, void (*initialise)()) {
  if (!sim::simulating()) return LINSIFT_NEXT(pthread_once)(once, initialise);
  const bool simulated = is_simulated_once(once);
  const sim::Hook hook(LINSIFT_CALLER);
  return simulated ? posix::run_once(once, initialise)
                   : LINSIFT_NEXT(pthread_once)(once, initialise);
}

LINSIFT_EXPORT(int, __cxa_guard_acquire, Guard* guard) {
  if (is_simulated_once(guard)) {
    const sim::Hook hook(LINSIFT_CALLER);
    return begin_once(&guard->holder, [&] { return guard->done != 0; }) ? 1 : 0;
  }
  if (!sim::has_taken_over()) return LINSIFT_NEXT(__cxa_guard_acquire)(guard);
  // One real thread runs all of this process, and ThreadSanitizer must see no edge of our making.
  // `holder` remembers whether to simulate again afterwards.
  if (guard->done != 0) return 0;
  guard->holder = sim::set_simulating(false) ? 1 : 0;
  return 1;
}

#define LINSIFT_END_GUARD(name, value)                                                             \
  LINSIFT_EXPORT(void, name, Guard* guard) {                                                       \
    if (is_simulated_once(guard)) {                                                                \
      const sim::Hook hook(LINSIFT_CALLER);                                                        \
      sim::atomic<std::uint8_t>(&guard->done, {AccessKind::kStore, MemoryOrder::kRelease, value}); \
      sim::extend_step();                                                                          \
      unlock(&guard->holder, false, [&] { return std::exchange(guard->holder, 0) != 0; });         \
    } else if (sim::has_taken_over()) {                                                            \
      guard->done = value;                                                                         \
      sim::set_simulating(std::exchange(guard->holder, 0) != 0);                                   \
    } else {                                                                                       \
      LINSIFT_NEXT(name)(guard);                                                                   \
    }                                                                                              \
  }
LINSIFT_END_GUARD(__cxa_guard_release, 1)
LINSIFT_END_GUARD(__cxa_guard_abort, 0)

}  // namespace linsift::scheduler
