// Atomic operations of a simulated thread. Call them inside an InHook.
#pragma once

#include <cstdint>

#include "runtime/accesses.h"

namespace linsift::scheduler {

enum class Update : std::uint8_t { kExchange, kAdd, kSubtract, kAnd, kOr, kXor, kNand };

template <class T>
constexpr T updated(Update update, T old, T operand) {
  switch (update) {
    case Update::kExchange:
      break;
    case Update::kAdd:
      return static_cast<T>(old + operand);
    case Update::kSubtract:
      return static_cast<T>(old - operand);
    case Update::kAnd:
      return old & operand;
    case Update::kOr:
      return old | operand;
    case Update::kXor:
      return old ^ operand;
    case Update::kNand:
      return static_cast<T>(~(old & operand));
  }
  return operand;
}

// One operation, of any width.
struct Atomic {
  Access access;
  Bits operand = 0;
  WeakMemory::Modify modify = nullptr;  // For a kUpdate.
  // For a kCompareExchange.
  Bits expected = 0;
  MemoryOrder failure = MemoryOrder::kRelaxed;
  bool weak = false;
};

// Does it under any settings.
AtomicResult perform(Atomic&& atomic);
void fence(MemoryOrder order);

// The access as the memory model takes it.
[[gnu::always_inline]] inline AtomicAccess weakly(const Access& access) {
  touch_hidden(Hidden::kBarrier, false);
  return {me().id, rt.events + 1, access.address, access.size, access.order, me().spin.repeating()};
}

// Counts it if it was reordered.
[[gnu::always_inline]] inline AtomicResult counted(const AtomicResult& result) {
  rt.execution.reorderings += result.missed != 0 ? 1 : 0;
  return result;
}

// The rest is perform() for when Runtime::elaborate is off, which is where the time goes.

// Pointers are often stored with a tag in their top or bottom bits.
inline constexpr std::uintptr_t kAddressBits = (std::uintptr_t{1} << 48) - 1;

// The thread has stored `value`, and so published whatever that points to.
template <class T>
void stored(const Access& access, T value, bool changes) {
  for (std::size_t word = 0; word < sizeof(T) / 8; ++word) {
    const auto address = static_cast<std::uintptr_t>(Bits{value} >> 64 * word) & kAddressBits;
    if (address - me().slot < machine::kSlotSize) me().stack_shared = true;
    if (rt.settings->heap != HeapPolicy::kChoose || !machine::in_heap(address)) continue;
    if (Block* block = rt.arena.find(address)) block->stored_in_atomic = true;
  }
  if (changes) changed(access);
}

template <class T>
std::uint64_t digest(T value) {
  return static_cast<std::uint64_t>(value) + static_cast<std::uint64_t>(Bits{value} >> 64) * 31;
}

template <class T>
T atomic_load(const volatile T* at, MemoryOrder order) {
  const Access access{address_of(at), sizeof(T), AccessKind::kLoad, order};
  if (rt.elaborate) return static_cast<T>(perform({access}).read);
  approach(access);
  const T value = rt.weak ? static_cast<T>(counted(rt.memory.load(weakly(access))).read) : *at;
  complete(access, digest(value));
  return value;
}

template <class T>
void atomic_store(volatile T* at, T value, MemoryOrder order) {
  const Access access{address_of(at), sizeof(T), AccessKind::kStore, order};
  if (rt.elaborate) {
    perform({access, value});
    return;
  }
  approach(access);
  const T old = *at;
  if (rt.weak) {
    counted(rt.memory.store(weakly(access), value));
  } else {
    *at = value;
  }
  complete(access, digest(value));
  stored(access, value, *at != old);
}

template <Update kUpdate, class T>
T atomic_update(volatile T* at, T operand, MemoryOrder order) {
  const Access access{address_of(at), sizeof(T), AccessKind::kUpdate, order};
  constexpr auto kModify = [](Bits old, Bits with) -> Bits {
    return updated(kUpdate, static_cast<T>(old), static_cast<T>(with));
  };
  if (rt.elaborate) return static_cast<T>(perform({access, operand, kModify}).read);
  approach(access);
  const T old = *at;
  const T read =
      rt.weak ? static_cast<T>(counted(rt.memory.update(weakly(access), kModify, operand)).read)
              : old;
  const T value = updated(kUpdate, read, operand);
  if (!rt.weak) *at = value;
  complete(access, digest(read));
  stored(access, value, *at != old);
  return read;
}

// Leaves what it saw in `expected`.
template <class T>
[[gnu::always_inline]] inline bool atomic_compare_exchange(volatile T* at, T& expected, T desired,
                                                           MemoryOrder order, MemoryOrder failure,
                                                           bool weak) {
  Access access{address_of(at), sizeof(T), AccessKind::kCompareExchange, order};
  if (rt.elaborate) {
    const AtomicResult result = perform({access, desired, nullptr, expected, failure, weak});
    expected = static_cast<T>(result.read);
    return result.wrote;
  }
  approach(access);
  const T old = *at;
  const bool spurious = weak && old == expected && fails_spuriously();
  bool succeeds = old == expected && !spurious;
  T read = old;
  if (rt.weak) {
    const AtomicResult result =
        counted(rt.memory.compare_exchange(weakly(access), expected, desired, failure, spurious));
    succeeds = result.wrote;
    read = static_cast<T>(result.read);
  } else if (succeeds) {
    *at = desired;
  }
  access.kind = succeeds ? AccessKind::kCompareExchange : AccessKind::kFailedCompareExchange;
  access.order = succeeds ? order : failure;
  complete(access, digest(read));
  if (succeeds) stored(access, desired, *at != old);
  expected = read;
  return succeeds;
}

}  // namespace linsift::scheduler
