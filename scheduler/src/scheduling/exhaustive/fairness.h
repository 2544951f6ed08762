// Fairness: keeps the space finite where a thread retries or ticks, with writes, and yields
// between.
//
// It does nothing until a thread has yielded more often than a short loop would. In the search that
// starts then, three yields are free, and each further one holds the thread back until no thread
// can run but held ones, which then take turns.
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
    released_ = 0;
  }
  void on_call(int thread) { yields_[thread] = 0; }

  void on_yield(int thread) {
    if (yields_[thread] < free_yields_) {
      ++yields_[thread];
      return;
    }
    changed_ |= std::exchange(free_yields_, kFreeIfStrict) != kFreeIfStrict;
    held_.add(thread);
  }

  const ThreadSet& held() const { return held_; }
  // All of `threads` are held. Answers the one whose turn it is.
  int release_one(const ThreadSet& threads) {
    released_ = next_after(threads, released_);
    held_.remove(released_);
    return released_;
  }

 private:
  static constexpr std::uint32_t kFreeIfStrict = 3;

  std::uint32_t free_yields_ = kShortLoop + 8;  // In one operation, or in one thread of a program.
  bool changed_ = false;
  std::array<std::uint8_t, kMaxThreads> yields_{};
  ThreadSet held_ = 0;
  int released_ = 0;
};

}  // namespace linsift::scheduler
