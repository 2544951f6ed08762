// The hooks that -fsanitize=thread puts in place of atomic operations.
#include <atomic>
#include <cstdint>

#include "libraries/libstdcxx.h"
#include "races/sanitizer.h"
#include "runtime/sim.h"

namespace linsift::scheduler {
namespace {

using sim::Update;

// The upper bits are hints, such as for lock elision.
MemoryOrder order_of(int order) { return static_cast<MemoryOrder>(order & 7); }

// A real fence acquires from the atomic that its thread touched last.
[[gnu::tls_model("initial-exec")]] constinit thread_local std::uintptr_t last_touched = 0;

// Runs an operation on a real thread: by ThreadSanitizer's `sanitized`, or else by `plainly`.
template <class Sanitized, class Plainly>
auto really(const volatile void* at, int order, std::uintptr_t site, Sanitized sanitized,
            Plainly plainly) {
  if (!sim::sanitizes_real_threads()) return plainly();
  last_touched = address_of(at);
  sanitizer::enter_function(site);
  const auto result = sanitized(
      sanitizer::has_run_fence.load(std::memory_order_relaxed) ? __ATOMIC_SEQ_CST : order);
  sanitizer::leave_function();
  return result;
}

void real_fence() {
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
  if (!sim::sanitizes_real_threads()) return;
  if (!sanitizer::has_run_fence.load(std::memory_order_relaxed)) sanitizer::has_run_fence = true;
  if (last_touched != 0) sanitizer::acquire(last_touched);
}

// One instruction serves every operation and width, with no call into libatomic.
template <class T>
T real_compare_exchange(volatile T* at, T expected, T desired) {
  return __sync_val_compare_and_swap(at, expected, desired);
}

template <class T>
T real_load(const volatile T* at) {
  if constexpr (sizeof(T) <= sizeof(void*)) {
    return __atomic_load_n(at, __ATOMIC_SEQ_CST);
  } else {
    return real_compare_exchange<T>(const_cast<volatile T*>(at), 0, 0);
  }
}

template <class T>
T real_update(Update update, volatile T* at, T operand) {
  while (true) {
    const T old = real_load(at);
    if (real_compare_exchange(at, old, updated(update, old, operand)) == old) return old;
  }
}

template <Update kUpdate, class T>
[[gnu::always_inline]] inline T simulate_update(volatile T* at, T operand, MemoryOrder order) {
  if (kUpdate == Update::kSubtract && sizeof(T) == sizeof(void*) && operand == 1 &&
      !releases(order) && sim::is_sanitized() && libstdcxx::is_unlocking_pointer()) {
    order = MemoryOrder::kAcqRel;
  }
  return sim::atomic<T>(at, {AccessKind::kUpdate, order, operand, kUpdate}).read;
}

template <class T>
using RealExchange = int (*)(volatile T*, T*, T, int, int);

template <class T>
[[gnu::always_inline]] inline bool compare_exchange(volatile T* at, T& expected, T desired,
                                                    int order, int failure, bool weak,
                                                    std::uintptr_t site,
                                                    RealExchange<T> (*next)()) {
  if (sim::simulating()) [[likely]] {
    const sim::Hook hook(site);
    weak |= std::exchange(sim::self().weak_exchange, false);
    const auto [read, wrote] =
        sim::atomic<T>(at, {AccessKind::kCompareExchange, order_of(order), desired,
                            Update::kExchange, expected, order_of(failure), weak});
    if (!wrote) sim::will_answer_at(address_of(&expected), sizeof expected);
    expected = read;
    return wrote;
  }
  return really(
      at, order, site,
      [&](int told) {
        return next()(at, &expected, desired, told, told == order ? failure : told) != 0;
      },
      [&] {
        const T wanted = expected;
        expected = real_compare_exchange(at, wanted, desired);
        return expected == wanted;
      });
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type.
#define LINSIFT_UPDATE(bits, T, name, update)                                                 \
  LINSIFT_EXPORT(T, __tsan_atomic##bits##_##name, volatile T* at, T with, int order) {        \
    if (sim::simulating()) [[likely]] {                                                       \
      const sim::Hook hook(LINSIFT_CALLER);                                                   \
      return simulate_update<Update::update>(at, with, order_of(order));                      \
    }                                                                                         \
    return really(                                                                            \
        at, order, LINSIFT_CALLER,                                                            \
        [&](int told) { return LINSIFT_NEXT(__tsan_atomic##bits##_##name)(at, with, told); }, \
        [&] { return real_update(Update::update, at, with); });                               \
  }

#define LINSIFT_ATOMICS(bits, T)                                                                  \
  LINSIFT_EXPORT(T, __tsan_atomic##bits##_load, const volatile T* at, int order) {                \
    if (sim::simulating()) [[likely]] {                                                           \
      const sim::Hook hook(LINSIFT_CALLER);                                                       \
      return sim::atomic<T>(const_cast<volatile T*>(at), {AccessKind::kLoad, order_of(order)})    \
          .read;                                                                                  \
    }                                                                                             \
    return really(                                                                                \
        at, order, LINSIFT_CALLER,                                                                \
        [&](int told) { return LINSIFT_NEXT(__tsan_atomic##bits##_load)(at, told); },             \
        [&] { return real_load(at); });                                                           \
  }                                                                                               \
  LINSIFT_EXPORT(void, __tsan_atomic##bits##_store, volatile T* at, T value, int order) {         \
    if (sim::simulating()) [[likely]] {                                                           \
      const sim::Hook hook(LINSIFT_CALLER);                                                       \
      sim::atomic<T>(at, {AccessKind::kStore, order_of(order), value});                           \
      return;                                                                                     \
    }                                                                                             \
    really(                                                                                       \
        at, order, LINSIFT_CALLER,                                                                \
        [&](int told) {                                                                           \
          LINSIFT_NEXT(__tsan_atomic##bits##_store)(at, value, told);                             \
          return value;                                                                           \
        },                                                                                        \
        [&] { return real_update(Update::kExchange, at, value); });                               \
  }                                                                                               \
  LINSIFT_UPDATE(bits, T, exchange, kExchange)                                                    \
  LINSIFT_UPDATE(bits, T, fetch_add, kAdd)                                                        \
  LINSIFT_UPDATE(bits, T, fetch_sub, kSubtract)                                                   \
  LINSIFT_UPDATE(bits, T, fetch_and, kAnd)                                                        \
  LINSIFT_UPDATE(bits, T, fetch_or, kOr)                                                          \
  LINSIFT_UPDATE(bits, T, fetch_xor, kXor)                                                        \
  LINSIFT_UPDATE(bits, T, fetch_nand, kNand)                                                      \
  static RealExchange<T> next_exchange##bits() {                                                  \
    return LINSIFT_LOOK_UP(next_symbol, RealExchange<T>,                                          \
                           "__tsan_atomic" #bits "_compare_exchange_strong");                     \
  }                                                                                               \
  LINSIFT_EXPORT(int, __tsan_atomic##bits##_compare_exchange_strong, volatile T* at, T* expected, \
                 T desired, int order, int failure) {                                             \
    return compare_exchange(at, *expected, desired, order, failure, false, LINSIFT_CALLER,        \
                            next_exchange##bits);                                                 \
  }                                                                                               \
  LINSIFT_EXPORT(int, __tsan_atomic##bits##_compare_exchange_weak, volatile T* at, T* expected,   \
                 T desired, int order, int failure) {                                             \
    return compare_exchange(at, *expected, desired, order, failure, true, LINSIFT_CALLER,         \
                            next_exchange##bits);                                                 \
  }                                                                                               \
  LINSIFT_EXPORT(T, __tsan_atomic##bits##_compare_exchange_val, volatile T* at, T expected,       \
                 T desired, int order, int failure) {                                             \
    const T wanted = expected;                                                                    \
    const bool wrote = compare_exchange(at, expected, desired, order, failure, false,             \
                                        LINSIFT_CALLER, next_exchange##bits);                     \
    if (!wrote && expected == wanted) sim::self().failed_spuriously = true;                       \
    return expected;                                                                              \
  }
// NOLINTEND(bugprone-macro-parentheses)

LINSIFT_ATOMICS(8, std::uint8_t)
LINSIFT_ATOMICS(16, std::uint16_t)
LINSIFT_ATOMICS(32, std::uint32_t)
LINSIFT_ATOMICS(64, std::uint64_t)
LINSIFT_ATOMICS(128, Bits)

LINSIFT_EXPORT(void, __tsan_atomic_thread_fence, int order) {
  if (!sim::simulating()) return real_fence();
  const sim::Hook hook(LINSIFT_CALLER);
  sim::fence(order_of(order));
}

LINSIFT_EXPORT(void, __tsan_atomic_signal_fence, int /*order*/) {}

// clang has one hook for both kinds of compare-exchange, and takes an equal value for success.
// linsift/detail/instrument.h puts these two calls around each weak one.
LINSIFT_EXPORT_AS("linsift_exchange_begins", void, exchange_begins, int weak) {
  if (sim::simulating()) sim::self().weak_exchange = weak != 0;
}

LINSIFT_EXPORT_AS("linsift_exchange_ends", bool, exchange_ends, bool equal) {
  if (!sim::simulating()) return equal;
  sim::self().weak_exchange = false;
  return !std::exchange(sim::self().failed_spuriously, false) && equal;
}

}  // namespace linsift::scheduler
