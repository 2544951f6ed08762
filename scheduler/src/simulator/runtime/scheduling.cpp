#include "runtime/scheduling.h"

#include <algorithm>
#include <array>

#include "platform/library_calls.h"
#include "runtime/contexts.h"
#include "runtime/events.h"

namespace linsift::scheduler {
namespace {

// A thread spins once it has had the same sighting this often. Fewer would catch code that merely
// reads a value, and reads it again to be sure.
constexpr std::uint32_t kSpinTries = 3;
constexpr std::uint32_t kLivelockTries = kSpinTries + 100'000;
// Outlasts the usual bounds of a spin that comes before a sleep, such as 1,000 and 1,024.
constexpr std::uint32_t kLongSpinTries = 1100;
constexpr std::uint32_t kLongStreak = 1000;
// Time passes while threads spin: a deadline falls due after so many of their steps.
constexpr std::uint32_t kStepsPerTimeout = 32;

std::uint16_t tag_of(std::uint64_t offer) {
  return static_cast<std::uint16_t>((offer * 0x9e3779b97f4a7c15) >> 48);
}

void note_choice(ChoiceKind kind, int value, std::uint16_t tag) {
  rt.execution.choices.push_back({kind, static_cast<std::uint8_t>(value), tag});
}

[[gnu::always_inline]] inline int ask_thread(ThreadSet enabled, bool yielding, bool forced) {
  Thread& self = me();
  const Access& next = rt.pending[self.id];
  const bool can_go_on = (enabled & self.bit) != 0;
  const bool contested = (enabled & (enabled - 1)) != 0;
  if (contested && ++rt.streak > kLongStreak) yielding = true;
  if (yielding) rt.streak = 0;
  const ThreadChoice choice{
      .enabled = enabled,
      .current = self.id,
      .preemptible = can_go_on && !yielding && next.kind != AccessKind::kCall,
      .yielding = yielding,
      .forced = forced,
      .tag = tag_of(enabled << 8 | (can_go_on ? static_cast<unsigned>(next.kind) + 1 : 0)),
      .pending = rt.pending.data()};
  const int thread = rt.strategy->pick_thread(choice);
  if (thread == Strategy::kAbandon) [[unlikely]] {
    end_run(End::kAbandoned, "the strategy gave the execution up");
  }
  if (contested) note_choice(ChoiceKind::kThread, thread, choice.tag);
  const bool preempts = choice.preemptible && thread != self.id;
  rt.execution.preemptions += preempts ? 1 : 0;
  rt.threads[thread].preempted_another |= preempts;
  return thread;
}

bool exhausted(const Thread& thread) { return thread.tired && thread.tries >= kLivelockTries; }

// Spinners take turns at random, since a strict rotation could keep one from ever finding a lock
// free. It is no choice: the same state gives the same turns.
int next_spinner(ThreadSet spinners) {
  const std::uint64_t draw = Random(rt.forced).next();
  if (rt.forced == 1) {
    rt.forced_thread = std::countr_zero(spinners);
  } else if (draw % 4 == 0 || (spinners & only(rt.forced_thread)) == 0) {
    for (auto skip = draw / 4 % std::popcount(spinners); skip > 0; --skip) spinners &= spinners - 1;
    rt.forced_thread = std::countr_zero(spinners);
  }
  return rt.forced_thread;
}

// No thread can make progress by itself. Answers one that spins or times out, or the host.
int force_thread() {
  if ((rt.finished & only(0)) != 0) return contexts::kHost;  // The rest were detached.
  Thread* due = nullptr;
  bool hopeless = true;
  each_thread(rt.started & ~rt.finished, [&](Thread& thread) {
    const bool runnable = (rt.runnable & thread.bit) != 0;
    if (!runnable && thread.blocked.deadline == kNever) return;
    hopeless &= exhausted(thread);
    if (!runnable && (due == nullptr || thread.blocked.deadline < due->blocked.deadline)) {
      due = &thread;
    }
  });
  if (rt.runnable == 0 && due == nullptr) {
    end_run(End::kDeadlock, "every unfinished thread is blocked");
  }
  if (hopeless) end_run(End::kLivelock, "threads keep trying, and nothing that they read changes");
  ++rt.forced;
  if (due == nullptr || (rt.runnable != 0 && rt.forced % kStepsPerTimeout != 0)) {
    return next_spinner(rt.runnable);
  }
  rt.now = std::max(rt.now, due->blocked.deadline);
  due->blocked.timed_out = true;
  rt.runnable |= due->bit;
  return due->id;
}

bool must_finish_alone(const Thread& thread) {
  return rt.non_blocking && thread.operation >= 0 && !thread.may_block;
}

[[gnu::noinline]] int unusual_next(ThreadSet enabled, bool yielding) {
  Thread& self = me();
  if (rt.recording) rt.execution.step_fingerprints.push_back(rt.execution.fingerprint);
  int forced = 0;
  if (must_finish_alone(self) && (rt.spinning & rt.runnable & self.bit) != 0) {
    if (exhausted(self)) {
      end_run(End::kObstruction, "an operation spins for as long as the other threads stand still");
    }
    forced = self.id;
  } else if (enabled == 0) {
    forced = force_thread();
  } else {
    rt.forced = 0;
    const bool asks = rt.strategy_traces || (enabled & (enabled - 1)) != 0;
    return asks ? ask_thread(enabled, yielding, false) : std::countr_zero(enabled);
  }
  if (rt.strategy_traces && forced != contexts::kHost) ask_thread(only(forced), yielding, true);
  return forced;
}

// Whether something that is allowed only so often in an execution happens now.
bool spend(ChoiceKind kind, std::uint32_t& spent, std::uint32_t budget, Hidden hidden) {
  if (spent >= budget) {
    if (budget > 0) touch_hidden(hidden, false);
    return false;
  }
  if (choose(kind, 2) == 0) return false;
  ++spent;
  touch_hidden(hidden, true);
  return true;
}

}  // namespace

void pass_on(bool yielding) {
  Thread& self = me();
  const ThreadSet enabled = rt.runnable & ~rt.spinning;
  int next = 0;
  if (enabled == 0 || rt.spinning != 0 || rt.watched) [[unlikely]] {
    next = unusual_next(enabled, yielding);
  } else if ((enabled & (enabled - 1)) == 0) {
    next = std::countr_zero(enabled);
  } else {
    next = ask_thread(enabled, yielding, false);
  }
  if (next == self.id) return;
  rt.streak = 0;
  if (next != contexts::kHost) mode.me = &rt.threads[next];
  contexts::switch_to(next);
  if (rt.minds_libraries) [[unlikely]] {
    library_ran = rt.modules.is_unseen(self.site);  // It has blocked inside one, which goes on.
  }
}

int choose(ChoiceKind kind, int count) {
  const ValueChoice choice{kind, me().id, count, tag_of(count << 8 | me().id)};
  const int value = rt.strategy->pick_value(choice);
  if (value == Strategy::kAbandon) end_run(End::kAbandoned, "the strategy gave the execution up");
  note_choice(kind, value, choice.tag);
  return value;
}

bool fails_spuriously() {
  // To a spinning thread it would be one more try, and there may be a hundred thousand of those.
  return !me().tired && spend(ChoiceKind::kSpurious, rt.spurious_spent, rt.settings->spurious,
                              Hidden::kSpuriousBudget);
}

bool block(const Access& on, Time deadline, int holder) {
  Thread& self = me();
  self.blocked = {on, deadline, ++rt.tickets, holder, false};
  if (rt.recording && (deadline == kNever || !self.tired)) self.waits_at = stack_here();
  if (deadline == kNever && must_finish_alone(self)) {
    rt.runnable &= ~self.bit;
    end_run(End::kObstruction, "an operation waits for another thread");
  }
  const bool runs_out =
      deadline != kNever &&
      (deadline <= rt.now || (!self.tired && spend(ChoiceKind::kTimeout, rt.timeouts_spent,
                                                   rt.settings->timeouts, Hidden::kTimeoutBudget)));
  if (runs_out) {
    rt.now = std::max(rt.now, deadline);
  } else {
    rt.runnable &= ~self.bit;
    rt.pending[self.id] = on;
    ++rt.execution.steps;
    pass_on();
    self.chosen = true;
  }
  const bool timed_out = runs_out || self.blocked.timed_out;
  self.blocked = {};
  if (timed_out) emit({on.address, on.size, AccessKind::kTimeout});
  return !timed_out;
}

ThreadSet waiters(AccessKind kind, std::uintptr_t address) {
  ThreadSet found = 0;
  each_thread(rt.started & ~rt.finished & ~rt.runnable, [&](const Thread& thread) {
    if (thread.blocked.on.kind == kind && thread.blocked.on.address == address) found |= thread.bit;
  });
  return found;
}

void wake(ThreadSet threads) {
  rt.runnable |= threads;
  if (!me().tired) rt.spinning &= ~threads;
  each_thread(threads, [](const Thread& thread) { emit(AccessKind::kWake, thread.id); });
}

ThreadSet choose_waiter(ThreadSet threads) {
  if ((threads & (threads - 1)) == 0) return threads;
  std::array<const Thread*, kMaxThreads> queue{};
  int count = 0;
  each_thread(threads, [&](const Thread& thread) { queue[count++] = &thread; });
  std::sort(queue.begin(), queue.begin() + count,
            [](const Thread* a, const Thread* b) { return a->blocked.ticket < b->blocked.ticket; });
  return queue[choose(ChoiceKind::kWaiter, count)]->bit;
}

void saw_again(const Access& access, std::uint32_t times) {
  Thread& self = me();
  rt.repeating |= self.bit;
  if (times < kSpinTries) return;
  if (rt.settings->long_spins && !self.tired) {
    const bool others_can_run = (rt.runnable & ~rt.spinning & ~self.bit) != 0;
    self.persists = others_can_run && times < kLongSpinTries &&
                    (self.persists || spend(ChoiceKind::kTimeout, rt.timeouts_spent,
                                            rt.settings->timeouts, Hidden::kTimeoutBudget));
    if (self.persists) return;
  }
  // Of the accesses of its loop, a read says best what it waits for.
  if (!self.tired || (only_reads(access.kind) && !only_reads(self.spins_on.kind))) {
    self.spins_on = access;
    if (rt.recording) self.waits_at = stack_here();
  }
  self.tired = true;
  self.tries = times;
  if ((rt.spinning & self.bit) != 0) return;
  rt.spinning |= self.bit;
  if (rt.strategy_traces) {
    self.spin.each_watched([&](std::uintptr_t address, std::uint32_t size) {
      rt.strategy->on_access(self.id, {address, size, AccessKind::kLoad});
    });
  }
}

void saw_progress() {
  Thread& self = me();
  self.tired = false;
  self.tries = 0;
  rt.repeating &= ~self.bit;
  rt.spinning &= ~self.bit;
}

void wake_spinners(const Access& write) {
  // Two threads that poll under a lock would otherwise wake each other for ever.
  if (me().tired) return;
  each_thread(rt.repeating & ~me().bit, [&](Thread& thread) {
    if (!thread.spin.watches(write.address, write.size)) return;
    thread.spin.recount();
    if ((rt.spinning & rt.runnable & thread.bit) != 0) emit(AccessKind::kWake, thread.id);
    rt.spinning &= ~thread.bit;
  });
}

}  // namespace linsift::scheduler
