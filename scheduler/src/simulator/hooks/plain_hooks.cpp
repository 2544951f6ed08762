// The hooks that -fsanitize=thread puts at plain accesses and at function entry and exit, and the
// C functions that the compiler leaves to the runtime.
#include <cstddef>
#include <cstring>

#include "races/sanitizer.h"
#include "runtime/sim.h"

namespace linsift::scheduler {
namespace {

[[gnu::noinline]] void simulate_access(std::uintptr_t address, std::size_t size, bool write,
                                       std::uintptr_t site) {
  const sim::Hook hook(site);
  sim::plain(address, size, write);
}

template <bool kWrite>
[[gnu::always_inline]] inline void access(const void* at, std::size_t size, std::uintptr_t site) {
  if (sim::simulating()) [[likely]] {
    if (!sim::try_plain<kWrite>(address_of(at), size))
      simulate_access(address_of(at), size, kWrite, site);
  } else if (sim::sanitizes_real_threads()) {
    sanitizer::plain_access(address_of(at), size, kWrite, site);
  }
}

[[gnu::noinline]] void simulate_volatile(std::uintptr_t address, std::uint32_t size, bool write,
                                         std::uintptr_t site) {
  const sim::Hook hook(site);
  sim::volatile_access(address, size, write);
}

template <bool kWrite>
[[gnu::always_inline]] inline void volatile_access(const void* at, std::uint32_t size,
                                                   std::uintptr_t site) {
  if (!sim::simulating() || sim::is_plain_local(address_of(at)))
    return access<kWrite>(at, size, site);
  simulate_volatile(address_of(at), size, kWrite, site);
}

// The system's libraries may hold locks that are not simulated, so their copies never switch.
void announce(const void* at, std::size_t size, bool write, std::uintptr_t site) {
  if (!sim::modules().is_system(site)) sim::plain(address_of(at), size, write);
}

[[gnu::noinline]] void* simulate_copy(void* to, const void* from, std::size_t size,
                                      std::uintptr_t site) {
  const sim::Hook hook(site);
  announce(from, size, false, site);
  // Other threads may run between the read and the write, and what was read must not change.
  std::array<std::byte, PendingWrite::kMostTorn> read;
  const void* source = size <= read.size() ? std::memcpy(read.data(), from, size) : from;
  announce(to, size, true, site);
  std::memmove(to, source, size);
  sim::finish_write();
  return to;
}

[[gnu::noinline]] void* simulate_set(void* to, int byte, std::size_t size, std::uintptr_t site) {
  const sim::Hook hook(site);
  announce(to, size, true, site);
  std::memset(to, byte, size);
  sim::finish_write();
  return to;
}

}  // namespace

LINSIFT_EXPORT(void, __tsan_init) {
  sim::find_sanitizer();
  if (sim::is_sanitized()) LINSIFT_NEXT(__tsan_init)();
}

LINSIFT_EXPORT(void, __tsan_func_entry, void* caller) {
  if (sim::simulating()) [[likely]] {
    return sim::enter_function(address_of(caller), LINSIFT_CALLER,
                               address_of(__builtin_dwarf_cfa()));
  }
  // With coverage, even the function that calls __tsan_init has hooks, and its exit is passed on.
  sim::find_sanitizer();
  if (sim::sanitizes_real_threads()) sanitizer::enter_function(address_of(caller));
}

LINSIFT_EXPORT(void, __tsan_func_exit) {
  if (sim::simulating()) [[likely]] {
    sim::leave_function(LINSIFT_CALLER);
  } else if (sim::sanitizes_real_threads()) {
    sanitizer::leave_function();
  }
}

// NOLINTBEGIN(bugprone-macro-parentheses): `function` is a template.
#define LINSIFT_ACCESS_PAIR(prefix, function, size)              \
  LINSIFT_EXPORT(void, __tsan_##prefix##read##size, void* at) {  \
    function<false>(at, size, LINSIFT_CALLER);                   \
  }                                                              \
  LINSIFT_EXPORT(void, __tsan_##prefix##write##size, void* at) { \
    function<true>(at, size, LINSIFT_CALLER);                    \
  }
// NOLINTEND(bugprone-macro-parentheses)
#define LINSIFT_ACCESSES(size)                          \
  LINSIFT_ACCESS_PAIR(, access, size)                   \
  LINSIFT_ACCESS_PAIR(unaligned_, access, size)         \
  LINSIFT_ACCESS_PAIR(volatile_, volatile_access, size) \
  LINSIFT_ACCESS_PAIR(unaligned_volatile_, volatile_access, size)

LINSIFT_ACCESSES(1)
LINSIFT_ACCESSES(2)
LINSIFT_ACCESSES(4)
LINSIFT_ACCESSES(8)
LINSIFT_ACCESSES(16)

LINSIFT_EXPORT(void, __tsan_read_range, void* at, std::size_t size) {
  access<false>(at, size, LINSIFT_CALLER);
}
LINSIFT_EXPORT(void, __tsan_write_range, void* at, std::size_t size) {
  access<true>(at, size, LINSIFT_CALLER);
}
LINSIFT_EXPORT(void, __tsan_vptr_read, void** at) { access<false>(at, sizeof *at, LINSIFT_CALLER); }
// Every destructor stores its class's table again, which is no write if nothing changes. But a
// stack may hold it from an earlier execution, so there it is still a step, though no party to a
// race.
LINSIFT_EXPORT(void, __tsan_vptr_update, void** at, void* table) {
  if (*at != table) return access<true>(at, sizeof *at, LINSIFT_CALLER);
  if (!sim::simulating() || !sim::self().owns(address_of(at))) return;
  if (sim::try_plain<true>(address_of(at), sizeof *at)) return;
  const sim::Hook hook(LINSIFT_CALLER);
  sim::plain(address_of(at), sizeof *at, true, sim::Source::kMachineCode);
}

// Newer compilers call the __tsan_ names.
#define LINSIFT_FILL(name, real, Source, simulate)                                   \
  LINSIFT_EXPORT(void*, name, void* to, Source from, std::size_t size) {             \
    if (sim::simulating()) return simulate(to, from, size, LINSIFT_CALLER);          \
    if (sim::sanitizes_real_threads()) {                                             \
      return LINSIFT_LOOK_UP(next_symbol, decltype(&::real), #real)(to, from, size); \
    }                                                                                \
    return LINSIFT_LIBC(real)(to, from, size);                                       \
  }
#define LINSIFT_FILLS(name, real, Source, simulate) \
  LINSIFT_FILL(name, real, Source, simulate)        \
  LINSIFT_FILL(__tsan_##name, real, Source, simulate)

LINSIFT_FILLS(memcpy, memmove, const void*, simulate_copy)
LINSIFT_FILLS(memmove, memmove, const void*, simulate_copy)
LINSIFT_FILLS(memset, memset, int, simulate_set)

}  // namespace linsift::scheduler
