// libatomic's functions, for atomics of a size or alignment that no instruction handles. The real
// ones take a lock, so each is sequentially consistent whatever its order.
#include <algorithm>
#include <cstring>

#include "runtime/sim.h"

namespace linsift::scheduler {
namespace {

std::uint64_t digest(const void* bytes, std::size_t size) {
  return std::hash<std::string_view>()({static_cast<const char*>(bytes), size});
}

bool same(const void* a, const void* b, std::size_t size) {
  return LINSIFT_LIBC(memcmp)(a, b, size) == 0;
}

// Copies the old value to `old`, and stores `value` if the old one is `expected`. Each may be null.
bool simulate(AccessKind kind, std::uintptr_t site, std::size_t size, void* at, void* old,
              const void* expected, const void* value) {
  const sim::Hook hook(site);
  Access access{address_of(at), static_cast<std::uint32_t>(size), kind, MemoryOrder::kSeqCst};
  sim::begin_access(access);
  sim::note_wide_atomic(at, size);
  sim::acquire(access.address);
  const bool writes = value != nullptr && (expected == nullptr || same(at, expected, size));
  const bool changes = writes && !same(at, value, size);
  if (expected != nullptr && !writes) access.kind = AccessKind::kFailedCompareExchange;
  const std::uint64_t seen = digest(at, size);
  auto* bytes = static_cast<std::byte*>(at);
  if (writes && old == value) {
    std::swap_ranges(bytes, bytes + size, static_cast<std::byte*>(old));
  } else {
    if (old != nullptr) std::memcpy(old, at, size);
    if (writes) std::memcpy(at, value, size);
  }
  sim::note_wide_atomic(at, size);
  if (writes) sim::release(access.address);
  sim::end_access(access, {seen, changes});
  return writes;
}

}  // namespace

LINSIFT_EXPORT(void, __atomic_load, std::size_t size, void* at, void* old, int order) {
  if (!sim::simulating()) return LINSIFT_NEXT(__atomic_load)(size, at, old, order);
  simulate(AccessKind::kLoad, LINSIFT_CALLER, size, at, old, nullptr, nullptr);
}

LINSIFT_EXPORT(void, __atomic_store, std::size_t size, void* at, void* value, int order) {
  if (!sim::simulating()) return LINSIFT_NEXT(__atomic_store)(size, at, value, order);
  simulate(AccessKind::kStore, LINSIFT_CALLER, size, at, nullptr, nullptr, value);
}

LINSIFT_EXPORT(void, __atomic_exchange, std::size_t size, void* at, void* value, void* old,
               int order) {
  if (!sim::simulating()) return LINSIFT_NEXT(__atomic_exchange)(size, at, value, old, order);
  simulate(AccessKind::kUpdate, LINSIFT_CALLER, size, at, old, nullptr, value);
}

LINSIFT_EXPORT(bool, __atomic_compare_exchange, std::size_t size, void* at, void* expected,
               void* value, int order, int failure) {
  if (!sim::simulating()) {
    return LINSIFT_NEXT(__atomic_compare_exchange)(size, at, expected, value, order, failure);
  }
  return simulate(AccessKind::kCompareExchange, LINSIFT_CALLER, size, at, expected, expected,
                  value);
}

}  // namespace linsift::scheduler
