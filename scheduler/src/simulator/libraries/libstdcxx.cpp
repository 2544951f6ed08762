#include "libraries/libstdcxx.h"

#include "absl/container/flat_hash_map.h"
#include "blocking/locks.h"
#include "races/sanitizer.h"
#include "symbols/describe.h"

namespace linsift::scheduler {
namespace {

// The function that the calling thread is in, even if it is inlined.
const Frame& frame_here() {
  static auto& frames = *new absl::flat_hash_map<std::uint64_t, Frame>;
  const Thread& self = sim::self();
  const auto [entry, is_new] = frames.try_emplace(self.place());
  if (is_new) entry->second = innermost_frame(self.calls.stack(self.site));
  return entry->second;
}

// std::atomic_load and its kin on a shared_ptr. libstdc++ guards them with mutexes of its own,
// which are not simulated, and holds one across instrumented code. Here each pointer is a lock.
[[gnu::always_inline]] inline void lock_pointer(const void* pointer, std::uintptr_t site) {
  const sim::Hook hook(site);
  const auto holder = [&] {
    int found = -1;
    sim::each_thread([&](const Thread& thread) {
      if (thread.locked_pointer == pointer) found = thread.id;
    });
    return found;
  };
  const auto take = [&] {
    if (holder() >= 0) return false;
    sim::self().locked_pointer = pointer;
    return true;
  };
  lock(static_cast<const std::uintptr_t*>(pointer), kNever, take, holder);
}

}  // namespace

bool libstdcxx::is_unlocking_pointer() {
  const sanitizer::Unchecked unchecked;
  const Frame& frame = frame_here();
  return frame.source.file.ends_with("/bits/shared_ptr_atomic.h") && frame.function == "unlock";
}

bool libstdcxx::is_waiting() {
  if (!sim::modules().is_instrumented(sim::self().site)) return true;
  const sanitizer::Unchecked unchecked;
  const std::string& file = frame_here().source.file;
  return file.ends_with("/bits/atomic_wait.h") || file.ends_with("/bits/atomic_timed_wait.h");
}

LINSIFT_EXPORT_AS("_ZNSt13random_device9_M_getvalEv", unsigned, linsift_random_device, void* self) {
  if (sim::simulating()) sim::refuse_entropy("std::random_device", LINSIFT_CALLER);
  return LINSIFT_LOOK_UP(next_symbol, decltype(&linsift_random_device),
                         "_ZNSt13random_device9_M_getvalEv")(self);
}

#define LINSIFT_LOCKER(suffix) "_ZNSt10_Sp_locker" suffix
#define LINSIFT_REAL_LOCKER(name, suffix) \
  LINSIFT_LOOK_UP(next_symbol, decltype(&(name)), LINSIFT_LOCKER(suffix))

LINSIFT_EXPORT_AS(LINSIFT_LOCKER("C1EPKv"), void, lock_one, void* self, const void* pointer) {
  if (!sim::simulating()) return LINSIFT_REAL_LOCKER(lock_one, "C1EPKv")(self, pointer);
  lock_pointer(pointer, LINSIFT_CALLER);
}

// `expected`, of a compare-exchange, is the caller's own.
LINSIFT_EXPORT_AS(LINSIFT_LOCKER("C1EPKvS1_"), void, lock_two, void* self, const void* pointer,
                  const void* expected) {
  if (!sim::simulating())
    return LINSIFT_REAL_LOCKER(lock_two, "C1EPKvS1_")(self, pointer, expected);
  lock_pointer(pointer, LINSIFT_CALLER);
}

LINSIFT_EXPORT_AS(LINSIFT_LOCKER("D1Ev"), void, unlock_pointer, void* self) {
  if (!sim::simulating()) return LINSIFT_REAL_LOCKER(unlock_pointer, "D1Ev")(self);
  const sim::Hook hook(LINSIFT_CALLER);
  unlock(static_cast<const std::uintptr_t*>(sim::self().locked_pointer), false,
         [] { return std::exchange(sim::self().locked_pointer, nullptr) != nullptr; });
}

}  // namespace linsift::scheduler
