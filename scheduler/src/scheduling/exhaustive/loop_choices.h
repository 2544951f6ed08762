// LoopChoices: what an exhaustive search has each loop do that sees nothing new.
//
// It does not branch on that, but learns it, by the loop's place in the code. A loop first runs
// alone, which proves a spin or shows its length. A short one is then stepped through like any
// other code, so that nothing is lost. In a longer one, other threads can come between only the
// first turns, which is a limit.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>

#include "execution/limits.h"
#include "execution/strategy.h"

namespace linsift::scheduler {

class LoopChoices {
 public:
  LoopChoice choice_for(std::uint64_t loop) const {
    const auto known = lengths_.find(loop);
    if (known == lengths_.end() || known->second == LoopLength::kLong) return LoopChoice::kRun;
    return known->second == LoopLength::kShort ? LoopChoice::kStep : LoopChoice::kHold;
  }

  // Answers whether the choice has changed, so that the search must start again.
  bool learn(std::uint64_t loop, LoopLength length) {
    const LoopChoice before = choice_for(loop);
    LoopLength& known = lengths_[loop];
    known = std::max(known, length);  // A new one is a kSpin, the least.
    if (known == LoopLength::kEndless) {
      limits_.add("endless-loop");
    } else if (known != LoopLength::kShort) {
      limits_.add("long-loop");
    }
    return choice_for(loop) != before;
  }

  LimitSet limits() const { return limits_; }

 private:
  std::map<std::uint64_t, LoopLength> lengths_;  // The longest that each has been.
  LimitSet limits_;
};

}  // namespace linsift::scheduler
