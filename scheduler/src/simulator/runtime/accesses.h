// What every access to memory goes through: the switch point, the check for freed memory, and the
// bookkeeping of what is shared and what must be undone.
#pragma once

#include <cstdint>

#include "platform/library_calls.h"
#include "runtime/events.h"
#include "runtime/runtime.h"
#include "runtime/scheduling.h"

namespace linsift::scheduler {

void finish_write();

// An uninstrumented library may have synchronised with any thread, so it counts as having done so
// with all. That can hide a race or a stale read, but invents none.
inline void allow_for_library() {
  if (library_ran) [[unlikely]] {
    library_ran = false;
    if (rt.minds_libraries) synchronize_all();
  }
}

// Completes what the thread did since its last hook. It may switch threads.
inline void settle() {
  allow_for_library();
  if (me().write.size != 0) [[unlikely]] {
    finish_write();
  }
}

// Memory outside the thread's slot that no other thread can reach yet.
inline bool is_private(const Block* block) {
  return block != nullptr && block->owner == me().id && block->publications == me().publications;
}

inline bool on_private_stack(std::uintptr_t address) {
  return address - me().slot < machine::kSlotSize && !me().stack_shared;
}

[[noreturn]] void used_after_free(const Access& access);
void claim_outside_heap(const Access& access);

// The access is happening now.
[[gnu::always_inline]] inline void claim(const Access& access) {
  Block* block = nullptr;
  if (machine::in_heap(access.address)) [[likely]] {
    block = rt.arena.find(access.address);
    if (block != nullptr && block->freed) [[unlikely]] {
      used_after_free(access);
    }
  } else {
    claim_outside_heap(access);
  }
  if (!only_reads(access.kind) && !is_private(block)) ++me().publications;
}

// Before an atomic or blocking access.
[[gnu::always_inline]] inline void approach(const Access& access) {
  settle();
  switch_point(access);
  me().plain_reads = 0;
  ++rt.execution.accesses;
  if (access.size == 0) return;
  // A lock or an atomic on its own stack, such as a queue lock's node, is there for others to use.
  if (access.address - me().slot < machine::kSlotSize) me().stack_shared = true;
  claim(access);
}

// After it. `value` is what it saw, or else what it wrote.
[[gnu::always_inline]] inline RawEvent* complete(const Access& access, std::uint64_t value) {
  const std::uint64_t what = (machine::is_fixed(access.address) ? access.address << 12 : 0) +
                             (me().id << 6) + static_cast<int>(access.kind);
  // A wide value is often a struct with padding, whose bytes are arbitrary.
  rt.execution.fingerprint = (std::rotl(rt.execution.fingerprint, 23) ^ what) * 0x9e3779b97f4a7c15 +
                             (access.size <= sizeof value ? value : 0);
  sight(access, value);
  return emit(access);
}

inline constexpr std::string_view kRaceMessage = "two threads raced on the same memory";

// Ends the run if ThreadSanitizer has just seen a race.
void check_for_race();

// The hook of a plain read or write, which the code does once this returns.
void plain_access(std::uintptr_t address, std::size_t size, bool write);

// So many shared reads with no atomic among them may be a loop on a plain flag, which must get to
// switch whatever the settings say.
inline constexpr std::uint32_t kLongPlainRun = 2000;
inline constexpr std::uint32_t kMostPlainWork = 200'000'000;

// Does all that plain_access would, where that is only to count; otherwise answers false.
template <bool kWrite>
[[gnu::always_inline]] inline bool take_quickly(std::uintptr_t address, std::size_t size) {
  if (rt.elaborate_plain || (kWrite && rt.weak && rt.memory.may_hold(address, size))) return false;
  Thread& self = me();
  if (on_private_stack(address) || (!kWrite && rt.constants.contains(address))) return true;
  const bool in_heap = machine::in_heap(address);
  const Block* block = in_heap ? rt.arena.find(address) : nullptr;
  if ((block != nullptr && block->freed) || self.write.size != 0) return false;
  if (rt.plain_work == kMostPlainWork) return false;
  if (!is_private(block)) {
    if (rt.plain_switches || rt.strategy_traces || rt.repeating != 0) return false;
    if (!in_heap && (kWrite || machine::is_fixed(address))) return false;
    if (kWrite) {
      ++self.publications;
      ++rt.execution.accesses;
    } else if (self.plain_reads < kLongPlainRun) {
      ++self.plain_reads;
    } else {
      return false;
    }
  }
  ++rt.plain_work;
  return true;
}

}  // namespace linsift::scheduler
