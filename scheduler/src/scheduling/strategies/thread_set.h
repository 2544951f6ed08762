// Picking threads out of a ThreadSet.
#pragma once

#include "execution/strategy.h"
#include "linsift/random.h"

namespace linsift::scheduler {

inline bool has(const ThreadSet& threads, int thread) { return threads.has(thread); }

// The functions below need a set that is not empty.
inline int lowest(const ThreadSet& threads) { return *threads.begin(); }

// The first one after `thread`, going round; `thread` itself comes last.
inline int next_after(const ThreadSet& threads, int thread) {
  const ThreadSet later = threads & ~ThreadSet::below(thread + 1);
  return lowest(later.empty() ? threads : later);
}

inline int any_of(const ThreadSet& threads, Random& random) {
  return threads.nth(static_cast<int>(random.below(threads.size())));
}

// Never preempts, and takes turns when a thread stops or yields, so every thread gets to run.
inline int undisturbed(const ThreadChoice& choice) {
  const bool goes_on = has(choice.enabled, choice.current) && !choice.yielding;
  return goes_on ? choice.current : next_after(choice.enabled, choice.current);
}

}  // namespace linsift::scheduler
