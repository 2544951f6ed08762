// Tells accesses to a tracing strategy and to the trace, and synchronisation to the memory model
// and to ThreadSanitizer.
#pragma once

#include <cstdint>

#include "runtime/runtime.h"

namespace linsift::scheduler {

// Where the calling thread is. It is slow.
CallStack stack_here();

// Both answer the access's entry in the trace, for the caller to fill in at once; or null.
RawEvent* record(const Access& access);  // For the trace alone.
RawEvent* emit_watched(const Access& access);

inline RawEvent* emit(const Access& access) {
  ++rt.events;
  return rt.watched ? emit_watched(access) : nullptr;
}

inline RawEvent* emit(AccessKind kind, int number) {
  return emit({.address = static_cast<std::uintptr_t>(number), .kind = kind});
}

// State of the engine's own on which steps can depend. A tracing strategy sees it as memory, at
// addresses that nothing has.
enum class Hidden : std::uintptr_t {
  kSpuriousBudget = 0x100,
  kTimeoutBudget = 0x108,
  kBarrier = 0x110,
  kFreed = 0x200
};
inline void touch_hidden(Hidden what, bool write, std::uintptr_t index = 0) {
  if (!rt.strategy_traces) return;
  rt.strategy->on_access(me().id, {.address = static_cast<std::uintptr_t>(what) + 8 * index,
                                   .size = 8,
                                   .kind = write ? AccessKind::kUpdate : AccessKind::kLoad});
}

// What the thread has done so far happens before whatever follows a later acquire of `key`.
void release(std::uintptr_t key);
void acquire(std::uintptr_t key);

// All that any thread has done so far happens before all that any thread does from now on.
void synchronize_all();

// Completes the trace of a run that has ended.
void record_ending();

}  // namespace linsift::scheduler
