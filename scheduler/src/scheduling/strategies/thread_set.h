// Picking threads out of a ThreadSet.
#pragma once

#include <bit>

#include "execution/strategy.h"
#include "linsift/random.h"

namespace linsift::scheduler {

constexpr bool has(ThreadSet threads, int thread) { return (threads >> thread & 1) != 0; }

// The functions below need a set that is not empty.
constexpr int lowest(ThreadSet threads) { return std::countr_zero(threads); }

// The first one after `thread`, going round; `thread` itself comes last.
constexpr int next_after(ThreadSet threads, int thread) {
  return (thread + 1 + lowest(std::rotr(threads, thread + 1))) % kMaxThreads;
}

inline int any_of(ThreadSet threads, Random& random) {
  // Counted in a loop: without -mpopcnt, std::popcount is a library call.
  int count = 0;
  for (ThreadSet rest = threads; rest != 0; rest &= rest - 1) ++count;
  for (auto skip = random.below(count); skip > 0; --skip) threads &= threads - 1;
  return lowest(threads);
}

// Never preempts, and takes turns when a thread stops or yields, so every thread gets to run.
constexpr int undisturbed(const ThreadChoice& choice) {
  const bool goes_on = has(choice.enabled, choice.current) && !choice.yielding;
  return goes_on ? choice.current : next_after(choice.enabled, choice.current);
}

// for (int thread : Each(threads)), lowest first.
class Each {
 public:
  constexpr explicit Each(ThreadSet threads) : rest_(threads) {}
  constexpr Each begin() const { return *this; }
  static constexpr Each end() { return Each(0); }
  constexpr int operator*() const { return lowest(rest_); }
  constexpr void operator++() { rest_ &= rest_ - 1; }
  friend constexpr bool operator==(Each, Each) = default;

 private:
  ThreadSet rest_;
};

}  // namespace linsift::scheduler
