#include "runtime/events.h"

#include "races/sanitizer.h"
#include "runtime/contexts.h"
#include "runtime/scheduling.h"
#include "symbols/describe.h"

namespace linsift::scheduler {
namespace {

constexpr std::uint32_t kRecordedTries = 4;
// Past this only the ending is added. It bounds the memory that a runaway execution takes.
constexpr std::size_t kMostEvents = 400'000;

}  // namespace

CallStack stack_here() {
  const Thread& self = me();
  if (self.site == 0 || rt.modules.is_instrumented(self.site)) return self.calls.stack(self.site);
  // The chain of calls lacks the line from which the user's code entered this library.
  constexpr std::size_t kWordsPerFrame = 3;
  const std::vector<std::uintptr_t> unwound = unwind_stack();
  CallStack stack;
  for (std::size_t i = 0; i < unwound.size(); i += kWordsPerFrame) {
    if (!stack.empty() || unwound[i] == self.site) stack.push_back(unwound[i]);
  }
  return stack.empty() ? self.calls.stack(self.site) : stack;
}

RawEvent* record(const Access& access) {
  if (!rt.recording) return nullptr;
  if (rt.events == rt.break_at) machine::breakpoint();
  Thread& self = me();
  std::vector<RawEvent>& events = rt.trace.events;
  const Block* block = touches_memory(access.kind) && machine::in_heap(access.address)
                           ? rt.arena.find(access.address)
                           : nullptr;
  const bool spins = self.tired && self.tries > kRecordedTries && access.kind < AccessKind::kCall;
  const bool ends_run = block != nullptr && block->freed;
  if ((spins || events.size() >= kMostEvents) && !ends_run && self.last_event >= 0) {
    ++events[self.last_event].folded;
    return nullptr;
  }
  self.last_event = static_cast<int>(events.size());
  RawEvent& event = events.emplace_back();
  event.number = rt.events;
  event.thread = self.id;
  event.operation = self.operation;
  event.access = access;
  event.block = block != nullptr ? block->life : -1;
  event.stack = stack_here();
  if (access.kind == AccessKind::kSpawn && self.site != 0) event.unwound = unwind_stack();
  event.preempted = std::exchange(self.preempted_another, false);
  return &event;
}

RawEvent* emit_watched(const Access& access) {
  if (rt.strategy_traces) rt.strategy->on_access(me().id, access);
  return record(access);
}

void release(std::uintptr_t key) {
  if (rt.weak) rt.memory.release(me().id, key);
  if (mode.sanitized) sanitizer::release(key);
}

void acquire(std::uintptr_t key) {
  if (rt.weak) rt.memory.acquire(me().id, key);
  if (mode.sanitized) sanitizer::acquire(key);
}

void synchronize_all() {
  constexpr auto kKey = static_cast<std::uintptr_t>(Hidden::kBarrier);
  if (rt.weak) {
    touch_hidden(Hidden::kBarrier, true);
    each_thread(rt.started, [](const Thread& thread) { rt.memory.release(thread.id, kKey); });
    each_thread(rt.started, [](const Thread& thread) { rt.memory.acquire(thread.id, kKey); });
  }
  if (!mode.sanitized) return;
  for (const auto tell : {sanitizer::release, sanitizer::acquire}) {
    each_thread(rt.started, [&](const Thread& thread) {
      const contexts::As as_it(thread.id);
      tell(address_of(&rt.started));
    });
  }
}

void record_ending() {
  const End end = rt.execution.end;
  const Thread& last = rt.threads[rt.execution.thread];
  if (end == End::kException && !last.thrown_at.empty()) rt.trace.failure = last.thrown_at;
  for (int id = 0; id < rt.next_thread; ++id) {
    const Thread& thread = rt.threads[id];
    if ((rt.started & thread.bit) == 0) continue;
    rt.trace.regions.push_back(contexts::stack_of(id));
    rt.trace.regions.push_back(contexts::locals_of(id));
    const bool stuck = end == End::kObstruction ? &thread == &last
                                                : end == End::kDeadlock || end == End::kLivelock;
    const bool awaits_columns = id == 0 && thread.blocked.on.kind == AccessKind::kExit;
    if (!stuck || (rt.finished & thread.bit) != 0 || awaits_columns) continue;
    const bool spinning = (rt.runnable & thread.bit) != 0;
    rt.trace.waits.push_back({id, thread.operation, spinning,
                              spinning ? thread.spins_on : thread.blocked.on,
                              spinning ? -1 : thread.blocked.holder, thread.waits_at});
  }
}

}  // namespace linsift::scheduler
