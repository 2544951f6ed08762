// Fairness: keeps the space finite where a thread retries, with writes, and yields between tries.
//
// It does nothing until a thread has yielded more often than a short loop would. In the search that
// starts then, three yields are free, and each further one holds the thread back until every thread
// that could run has taken a step (after Musuvathi and Qadeer's fair stateless model checking).
#pragma once

#include <array>
#include <cstdint>
#include <utility>

#include "execution/access.h"
#include "strategies/thread_set.h"

namespace linsift::scheduler {

class Fairness {
 public:
  // Whether it has become strict since the last call, so that the search must start again.
  bool take_change() { return std::exchange(changed_, false); }

  void reset() {
    yields_ = {};
    held_ = 0;
  }
  void on_call(int thread) { yields_[thread] = 0; }

  // Answers whether this yield was not free.
  bool on_yield(int thread, ThreadSet enabled) {
    if (yields_[thread] < free_yields_) {
      ++yields_[thread];
      return false;
    }
    changed_ |= std::exchange(free_yields_, kFreeIfStrict) != kFreeIfStrict;
    awaited_[thread] = enabled & ~only(thread);
    if (awaited_[thread] != 0) held_ |= only(thread);
    return true;
  }

  // Answers the held threads that were waiting for this step.
  ThreadSet on_step(int thread) {
    ThreadSet waiting = 0;
    for (const int other : held_) {
      if (!has(awaited_[other], thread)) continue;
      waiting |= only(other);
      awaited_[other] &= ~only(thread);
      if (awaited_[other] == 0) held_ &= ~only(other);
    }
    return waiting;
  }

  ThreadSet held() const { return held_; }

 private:
  static constexpr std::uint32_t kFreeIfStrict = 3;

  std::uint32_t free_yields_ = kShortLoop + 8;  // In one operation, or in one thread of a program.
  bool changed_ = false;
  std::array<std::uint8_t, kMaxThreads> yields_{};
  std::array<ThreadSet, kMaxThreads> awaited_{};
  ThreadSet held_ = 0;
};

}  // namespace linsift::scheduler
