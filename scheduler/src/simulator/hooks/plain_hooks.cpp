// The hooks that -fsanitize=thread puts at plain accesses and at function entry and exit, and the
// C functions that the compiler leaves to the runtime.
#include <cstddef>
#include <cstring>

#include "races/sanitizer.h"
#include "runtime/accesses.h"

namespace linsift::scheduler {
namespace {

// With no simulation in this process, the races build is an ordinary ThreadSanitizer program.
bool sanitizes_real_threads() { return mode.sanitized && !mode.taken_over; }

[[gnu::noinline]] void simulate_access(std::uintptr_t address, std::size_t size, bool write,
                                       std::uintptr_t site) {
  const InHook hook(site);
  plain_access(address, size, write);
}

template <bool kWrite>
[[gnu::always_inline]] inline void access(const void* at, std::size_t size, std::uintptr_t site) {
  if (mode.simulating) [[likely]] {
    if (!take_quickly<kWrite>(address_of(at), size))
      simulate_access(address_of(at), size, kWrite, site);
  } else if (sanitizes_real_threads()) {
    sanitizer::plain_access(address_of(at), size, kWrite, site);
  }
}

[[gnu::noinline]] void enter_slowly(std::uintptr_t caller, std::uintptr_t inside) {
  const InHook hook(inside);
  if (!rt.entered.surely_has(inside)) rt.entered.add(inside);
  // The library may have been entered through a pointer, which nothing else notices.
  if (rt.minds_libraries && rt.modules.is_unseen(caller)) library_ran = true;
  if (mode.sanitized && me().calls.depth() <= kMostSanitizedDepth) {
    sanitizer::enter_function(caller);
  }
}

[[gnu::noinline]] void leave_slowly(std::uintptr_t site) {
  // The write may have been to the frame that is about to go.
  if (me().write.size != 0) {
    const InHook hook(site);
    settle();
  }
  const std::uint32_t depth = me().calls.depth();
  if (depth == 0) return;
  if (rt.minds_libraries && rt.modules.is_unseen(me().calls.caller())) library_ran = true;
  if (mode.sanitized && depth <= kMostSanitizedDepth) sanitizer::leave_function();
}

// A library's uninstrumented code may hold locks that we cannot see, so it never switches.
void will_fill(void* to, std::size_t size, std::uintptr_t site) {
  if (rt.modules.is_instrumented(site)) {
    plain_access(address_of(to), size, true);
  } else if (size > 0 && !machine::is_fixed(address_of(to)) && !rt.modules.is_system(site)) {
    rt.rewind.will_write(address_of(to), size);
  }
}

[[gnu::noinline]] void* simulate_copy(void* to, const void* from, std::size_t size,
                                      std::uintptr_t site) {
  const InHook hook(site);
  if (rt.modules.is_instrumented(site)) plain_access(address_of(from), size, false);
  // Other threads may run between the read and the write, and what was read must not change.
  std::array<std::byte, UnsettledWrite::kMostTorn> read;
  const void* source = size <= read.size() ? std::memcpy(read.data(), from, size) : from;
  will_fill(to, size, site);
  std::memmove(to, source, size);
  settle();
  return to;
}

[[gnu::noinline]] void* simulate_set(void* to, int byte, std::size_t size, std::uintptr_t site) {
  const InHook hook(site);
  will_fill(to, size, site);
  std::memset(to, byte, size);
  settle();
  return to;
}

}  // namespace

LINSIFT_EXPORT(void, __tsan_init) {
  mode.sanitized = sanitizer_linked();
  if (mode.sanitized) LINSIFT_NEXT(__tsan_init)();
}

LINSIFT_EXPORT(void, __tsan_func_entry, void* caller) {
  if (mode.simulating) [[likely]] {
    me().calls.enter(address_of(caller));
    if (rt.elaborate_calls || !rt.entered.surely_has(LINSIFT_CALLER)) [[unlikely]] {
      enter_slowly(address_of(caller), LINSIFT_CALLER);
    }
  } else if (sanitizes_real_threads()) {
    sanitizer::enter_function(address_of(caller));
  }
}

LINSIFT_EXPORT(void, __tsan_func_exit) {
  if (mode.simulating) [[likely]] {
    if (rt.elaborate_calls || me().write.size != 0) [[unlikely]] {
      leave_slowly(LINSIFT_CALLER);
    }
    me().calls.leave();
  } else if (sanitizes_real_threads()) {
    sanitizer::leave_function();
  }
}

#define LINSIFT_ACCESS_PAIR(prefix, size)                        \
  LINSIFT_EXPORT(void, __tsan_##prefix##read##size, void* at) {  \
    access<false>(at, size, LINSIFT_CALLER);                     \
  }                                                              \
  LINSIFT_EXPORT(void, __tsan_##prefix##write##size, void* at) { \
    access<true>(at, size, LINSIFT_CALLER);                      \
  }
#define LINSIFT_ACCESSES(size) LINSIFT_ACCESS_PAIR(, size) LINSIFT_ACCESS_PAIR(unaligned_, size)

LINSIFT_ACCESS_PAIR(, 1)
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
// Every destructor stores its class's table again, which is no write if nothing changes.
LINSIFT_EXPORT(void, __tsan_vptr_update, void** at, void* table) {
  if (*at != table) access<true>(at, sizeof *at, LINSIFT_CALLER);
}

// Newer compilers call the __tsan_ names.
#define LINSIFT_FILL(name, real, Source, simulate)                                   \
  LINSIFT_EXPORT(void*, name, void* to, Source from, std::size_t size) {             \
    if (mode.simulating) return simulate(to, from, size, LINSIFT_CALLER);            \
    if (sanitizes_real_threads()) {                                                  \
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
