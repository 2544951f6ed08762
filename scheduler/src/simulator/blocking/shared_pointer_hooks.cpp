// std::atomic_load and its kin on a shared_ptr. libstdc++ guards them with mutexes of its own,
// which are not simulated, and holds one across instrumented code. Here each pointer is a lock.
#include "blocking/locks.h"

namespace linsift::scheduler {
namespace {

void lock_pointer(const void* pointer, std::uintptr_t site) {
  const InHook hook(site);
  const auto holder = [&] {
    int found = -1;
    each_thread(rt.started, [&](const Thread& thread) {
      if (thread.locked_pointer == pointer) found = thread.id;
    });
    return found;
  };
  const auto take = [&] {
    if (holder() >= 0) return false;
    me().locked_pointer = pointer;
    return true;
  };
  lock(static_cast<const std::uintptr_t*>(pointer), kNever, take, holder);
}

}  // namespace

#define LINSIFT_LOCKER(suffix) "_ZNSt10_Sp_locker" suffix
#define LINSIFT_REAL_LOCKER(name, suffix) \
  LINSIFT_LOOK_UP(next_symbol, decltype(&(name)), LINSIFT_LOCKER(suffix))

LINSIFT_EXPORT_AS(LINSIFT_LOCKER("C1EPKv"), void, lock_one, void* self, const void* pointer) {
  if (!mode.simulating) return LINSIFT_REAL_LOCKER(lock_one, "C1EPKv")(self, pointer);
  lock_pointer(pointer, LINSIFT_CALLER);
}

// `expected`, of a compare-exchange, is the caller's own.
LINSIFT_EXPORT_AS(LINSIFT_LOCKER("C1EPKvS1_"), void, lock_two, void* self, const void* pointer,
                  const void* expected) {
  if (!mode.simulating) return LINSIFT_REAL_LOCKER(lock_two, "C1EPKvS1_")(self, pointer, expected);
  lock_pointer(pointer, LINSIFT_CALLER);
}

LINSIFT_EXPORT_AS(LINSIFT_LOCKER("D1Ev"), void, unlock_pointer, void* self) {
  if (!mode.simulating) return LINSIFT_REAL_LOCKER(unlock_pointer, "D1Ev")(self);
  const InHook hook(LINSIFT_CALLER);
  unlock(static_cast<const std::uintptr_t*>(me().locked_pointer), false,
         [] { me().locked_pointer = nullptr; });
}

}  // namespace linsift::scheduler
