// The random strategy: at each switch point, any enabled thread.
//
// An even draw at every step almost never lets one thread run a whole operation inside another's,
// so most executions are given some reluctance to switch.
#pragma once

#include <cstdint>

#include "strategies/thread_set.h"

namespace linsift::scheduler {

class RandomWalk {
 public:
  static constexpr bool kPreemptsOften = true;

  void start(Random& random, std::uint32_t /*picks*/) { stay_mask_ = (1U << random.below(4)) - 1; }

  int pick(const ThreadChoice& choice, const ThreadSet& allowed, Random& random) const {
    if (choice.preemptible && (random.next() & stay_mask_) != 0) return choice.current;
    return any_of(allowed, random);
  }

 private:
  std::uint32_t stay_mask_ = 0;  // It draws afresh at one step in 1, 2, 4 or 8.
};

}  // namespace linsift::scheduler
