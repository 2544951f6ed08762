// Fairness: keeps the space finite where a thread retries, with writes, and yields between tries.
//
// A few yields are free, and the thread may go straight on. After that, each one holds it back
// until every thread that could run has taken a step (after Musuvathi and Qadeer's fair stateless
// model checking).
#pragma once

#include <array>
#include <cstdint>

#include "execution/access.h"
#include "strategies/thread_set.h"

namespace linsift::scheduler {

class Fairness {
 public:
  static constexpr int kFreeYields = 3;  // In one operation, or in one thread of a program.

  void reset() {
    yields_ = {};
    held_ = 0;
  }
  void on_call(int thread) { yields_[thread] = 0; }

  // Answers whether this yield was not free.
  bool on_yield(int thread, ThreadSet enabled) {
    if (yields_[thread] < kFreeYields) {
      ++yields_[thread];
      return false;
    }
    awaited_[thread] = enabled & ~only(thread);
    if (awaited_[thread] != 0) held_ |= only(thread);
    return true;
  }

  // Answers the held threads that were waiting for this step.
  ThreadSet on_step(int thread) {
    ThreadSet waiting = 0;
    for (const int other : Each(held_)) {
      if (!has(awaited_[other], thread)) continue;
      waiting |= only(other);
      awaited_[other] &= ~only(thread);
      if (awaited_[other] == 0) held_ &= ~only(other);
    }
    return waiting;
  }

  ThreadSet held() const { return held_; }

 private:
  std::array<std::uint8_t, kMaxThreads> yields_{};
  std::array<ThreadSet, kMaxThreads> awaited_{};
  ThreadSet held_ = 0;
};

}  // namespace linsift::scheduler
