#include "runtime/tracer.h"

#include "code/translator.h"
#include "processor.h"
#include "runtime/contexts.h"
#include "runtime/runtime.h"
#include "symbols/describe.h"

namespace linsift::scheduler {
namespace {

constexpr std::uint32_t kRecordedTurns = 2;  // Of a loop, after those by which it was noticed.
// Past this only the ending is added. It bounds the memory that a runaway execution takes.
constexpr std::size_t kMostEvents = 100'000;

}  // namespace

CallStack stack_here() {
  const Thread& self = me();
  if (self.site == 0 || machine::code_map().kind_of_caller(self.site) == CodeKind::kInstrumented) {
    return self.calls.stack(self.site);
  }
  // The chain of calls lacks the line from which the user's code entered this library.
  constexpr std::size_t kWordsPerFrame = 3;
  const std::vector<std::uintptr_t> unwound = unwind_stack();
  CallStack stack;
  for (std::size_t i = 0; i < unwound.size(); i += kWordsPerFrame) {
    if (!stack.empty() || unwound[i] == self.site) stack.push_back(unwound[i]);
  }
  return stack.empty() ? self.calls.stack(self.site) : stack;
}

void Tracer::reset(const RunOptions& options, bool strategy_traces) {
  records_ = options.trace || options.break_at != 0;
  is_heard_ = records_ || strategy_traces;
  events_ = 0;
  break_at_ = options.break_at;
  if (records_) trace_ = {};
}

RawEvent* Tracer::tell(const Access& access) {
  rt.choices.tell(access);
  return records_ ? record(access) : nullptr;
}

RawEvent* Tracer::emit_private(const Access& access) {
  if (!records_) return nullptr;
  ++events_;
  return record(access);
}

RawEvent* Tracer::record(const Access& access) {
  if (events_ == break_at_) machine::breakpoint();
  Thread& self = me();
  std::vector<RawEvent>& events = trace_.events;
  const Block* block = touches_memory(access.kind) ? rt.memory.block_at(access.address) : nullptr;
  const bool loops = self.loop.phase >= Loop::Phase::kAlone && self.loop.turns > kRecordedTurns &&
                     access.kind < AccessKind::kCall;
  const bool ends_run = block != nullptr && block->freed;
  if ((loops || events.size() >= kMostEvents) && !ends_run && self.last_event >= 0) {
    ++events[self.last_event].folded;
    return nullptr;
  }
  self.last_event = static_cast<int>(events.size());
  RawEvent& event = events.emplace_back();
  event.number = events_;
  event.thread = self.id;
  event.operation = self.operation;
  event.access = access;
  event.block = block != nullptr ? block->life : -1;
  event.stack = stack_here();
  if (access.kind == AccessKind::kSpawn && self.site != 0) event.unwound = unwind_stack();
  event.preempted = std::exchange(self.preempted_another, false);
  return &event;
}

void Tracer::note_step() {
  if (records_) rt.execution.step_fingerprints.push_back(rt.execution.fingerprint);
}

void Tracer::note_wait() {
  if (records_) me().waits_at = stack_here();
}

void Tracer::note_allocation(Block& block, bool reused) {
  if (records_) {
    block.life = static_cast<int>(trace_.blocks.size());
    trace_.blocks.push_back({block.address, block.size, events_ + 1, 0});
  }
  const Access access{block.address, block.size, AccessKind::kAllocate};
  reused ? emit(access) : emit_private(access);
}

void Tracer::note_free(const Block& block) {
  if (records_) trace_.blocks[block.life].freed = events_;
}

void Tracer::note_end(End end) {
  const bool is_cut_off = end == End::kStepLimit || end == End::kUnsupported;
  if (is_cut_off && !records_) trace_ = {};
  if (is_cut_off || (records_ && end != End::kFinished)) trace_.failure = stack_here();
}

void Tracer::blame_allocation(const Block& block) {
  if (!records_) return;
  const auto event =
      std::ranges::find(trace_.events, trace_.blocks[block.life].allocated, &RawEvent::number);
  if (event == trace_.events.end()) return;
  trace_.failure = event->stack;
  rt.execution.thread = event->thread;
}

void Tracer::finish() {
  if (!records_) return;
  const End end = rt.execution.end;
  const Thread& last = rt.threads[rt.execution.thread];
  if (end == End::kException && !last.thrown_at.empty()) trace_.failure = last.thrown_at;
  trace_.elapsed = rt.clock.elapsed();
  rt.threads.each(rt.threads.started(), [&](const Thread& thread) {
    trace_.regions.push_back(contexts::stack_of(thread.id));
    trace_.regions.push_back(contexts::locals_of(thread.id));
    const bool stuck = end == End::kObstruction ? &thread == &last
                                                : end == End::kDeadlock || end == End::kLivelock;
    const bool awaits_columns = thread.id == 0 && thread.blocked.on.kind == AccessKind::kExit;
    if (!stuck || !rt.threads.unfinished().has(thread.id) || awaits_columns) return;
    const bool loops = rt.threads.runnable().has(thread.id) ||
                       (thread.is_waiting() && thread.blocked.deadline != kNever);
    trace_.waits.push_back({thread.id, thread.operation, loops,
                            loops ? thread.loops_on : thread.blocked.on,
                            loops ? -1 : thread.blocked.holder, thread.waits_at});
  });
}

}  // namespace linsift::scheduler
