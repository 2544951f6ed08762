// PCT, probabilistic concurrency testing (Burckhardt, Kothari, Musuvathi and Nagarakatte).
//
// Threads have random priorities, and the highest runs. At d - 1 random steps the thread about to
// run drops to a low one. A bug that needs d orderings, among n threads and k steps, is found with
// probability 1 / (n k^(d-1)) or more. Here d is drawn for each execution.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>

#include "strategies/thread_set.h"

namespace linsift::scheduler {

class Pct {
 public:
  static constexpr bool kPreemptsOften = false;

  void start(Random& random, std::uint32_t picks) {
    constexpr std::array<int, 8> kDrops = {1, 1, 2, 2, 2, 3, 3, kMostDrops};
    const int drops = kDrops[random.below(kDrops.size())];
    drops_.fill(std::numeric_limits<std::uint32_t>::max());
    // A drop at step 0 does nothing, which is how executions with none come about.
    for (int i = 0; i < drops; ++i) drops_[i] = static_cast<std::uint32_t>(random.below(picks + 1));
    step_ = 0;
    ranked_ = 0;
    floor_ = -kDropped;
  }

  int pick(const ThreadChoice& choice, const ThreadSet& allowed, Random& random) {
    for (const int thread : allowed & ~ranked_) {
      priority_[thread] = static_cast<std::int64_t>(random.next() >> 1);
    }
    ranked_ |= allowed;
    if (choice.yielding) {
      priority_[choice.current] = --floor_;
      ranked_.add(choice.current);
    }
    for (auto drops = std::count(drops_.begin(), drops_.end(), ++step_); drops > 0; --drops) {
      priority_[highest(allowed)] = -static_cast<std::int64_t>(random.below(kDropped));
    }
    return highest(allowed);
  }

 private:
  int highest(const ThreadSet& threads) const {
    int best = lowest(threads);
    for (const int thread : threads) {
      if (priority_[thread] > priority_[best]) best = thread;
    }
    return best;
  }

  static constexpr int kMostDrops = 4;
  // First priorities are positive, dropped ones down to minus this, and those of yielders lower.
  static constexpr std::int64_t kDropped = std::int64_t{1} << 32;

  std::array<std::uint32_t, kMostDrops> drops_{};
  std::uint32_t step_ = 0;
  ThreadSet ranked_ = 0;
  std::int64_t floor_ = 0;
  std::array<std::int64_t, kMaxThreads> priority_{};
};

}  // namespace linsift::scheduler
