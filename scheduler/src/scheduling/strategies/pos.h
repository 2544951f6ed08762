// POS, partial order sampling (Yuan, Yang and Gu).
//
// Each pending access has a random priority, and the highest runs. The accesses that conflict with
// it then draw again, and the others keep theirs. So an access with a low priority waits through
// any amount of unrelated work, and partial orders are sampled more evenly than by a random walk.
#pragma once

#include <array>
#include <cstdint>

#include "strategies/thread_set.h"

namespace linsift::scheduler {

class Pos {
 public:
  static constexpr bool kPreemptsOften = true;

  void start(Random& /*random*/, std::uint32_t /*picks*/) { ranked_ = 0; }

  int pick(const ThreadChoice& choice, ThreadSet allowed, Random& random) {
    if (choice.yielding) allowed.remove(choice.current);
    for (const int thread : allowed & ~ranked_) priority_[thread] = random.next();
    int best = lowest(allowed);
    for (const int thread : allowed) {
      if (priority_[thread] > priority_[best]) best = thread;
    }
    ranked_ = (ranked_ | allowed) & choice.enabled & ~only(best);
    for (const int thread : ranked_) {
      if (conflict(choice.pending[best], choice.pending[thread])) ranked_.remove(thread);
    }
    return best;
  }

 private:
  static bool conflict(const Access& a, const Access& b) {
    return a.address == b.address && touches_memory(a.kind) &&
           !(only_reads(a.kind) && only_reads(b.kind));
  }

  ThreadSet ranked_ = 0;
  std::array<std::uint64_t, kMaxThreads> priority_{};
};

}  // namespace linsift::scheduler
