// Who runs next: switch points, blocking and waking, spinning, and the other choices.
#pragma once

#include <bit>
#include <cstdint>

#include "runtime/runtime.h"

namespace linsift::scheduler {

// Ends the calling thread's step, and returns when it has been chosen for another.
void pass_on(bool yielding = false);

// Each site in the code has a place for each kind of access.
inline constexpr std::uint64_t kPlacesPerSite = 32;
inline std::uint64_t first_place(const Thread& thread) {
  return thread.calls.hash() + thread.site * kPlacesPerSite;
}

// Whether `next` is one more try of a spin that the thread goes on with alone.
inline bool persists_with(const Access& next) {
  const Thread& self = me();
  return self.persists && self.spin.repeating() &&
         self.spin.includes(first_place(self), kPlacesPerSite, next.address);
}

// The thread is about to make `next`, a switching access.
[[gnu::always_inline]] inline void switch_point(const Access& next) {
  Thread& self = me();
  if (self.chosen) {
    self.chosen = false;
    return;
  }
  if (persists_with(next)) [[unlikely]] {
    return;
  }
  ++rt.execution.steps;
  const bool alone = (rt.runnable & ~rt.spinning) == self.bit;
  if (alone && !rt.watched) return;
  // By field: a copy of the whole would read across stores that were just made, and stall.
  rt.pending[self.id] = {next.address, next.size, next.kind, next.order};
  pass_on();
}

// Answers 0 to count - 1.
int choose(ChoiceKind kind, int count);
// Whether a weak compare-exchange or a wait now gives up for no reason.
bool fails_spuriously();

// Waits until woken, and answers true; or false if the deadline passes first. `holder` is the
// thread that has what it waits for, if known. The thread's next access needs no switch point.
bool block(const Access& on, Time deadline = kNever, int holder = -1);
// The threads blocked on that kind of access to that address.
ThreadSet waiters(AccessKind kind, std::uintptr_t address);
void wake(ThreadSet threads);
// One of `threads`, by choice; none if it is empty.
ThreadSet choose_waiter(ThreadSet threads);

void saw_again(const Access& access, std::uint32_t times);
void saw_progress();

// Feeds the thread's spin detector. Every access of a loop that can wait must come here.
[[gnu::always_inline]] inline void sight(const Access& access, std::uint64_t value) {
  constexpr std::uint32_t kMostProgress = 1'000'000;
  Thread& self = me();
  const std::uint64_t place = first_place(self) + static_cast<int>(access.kind);
  const std::uint32_t times = self.spin.see(place, access.address, access.size, value);
  if (times != 0) [[unlikely]] {
    saw_again(access, times);
  } else if (++rt.progress > kMostProgress) [[unlikely]] {
    end_run(End::kStepLimit, "an execution was cut off after 1000000 steps");
  } else if ((rt.repeating & self.bit) != 0) [[unlikely]] {
    saw_progress();
  }
}

void wake_spinners(const Access& write);

// The calling thread has changed that memory.
inline void changed(const Access& write) {
  if ((rt.repeating & ~me().bit) != 0) [[unlikely]] {
    wake_spinners(write);
  }
}

template <class Visit>
void each_thread(ThreadSet threads, Visit visit) {
  for (; threads != 0; threads &= threads - 1) visit(rt.threads[std::countr_zero(threads)]);
}

}  // namespace linsift::scheduler
