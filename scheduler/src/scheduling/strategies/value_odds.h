// ValueOdds: how a sampling strategy answers the choices that are not of a thread.
//
// A fixed rate would give long executions many unusual values and short ones none. So each
// execution draws, for each kind, about how many it should have, and spreads them over as many
// choices as the last execution had.
#pragma once

#include <array>
#include <cstdint>

#include "execution/strategy.h"
#include "linsift/random.h"

namespace linsift::scheduler {

class ValueOdds {
 public:
  void start(Random& random) {
    draws_ = random.next();
    last_ = asked_;
    asked_ = {};
  }

  int pick(const ValueChoice& choice, Random& random) {
    if (choice.kind == ChoiceKind::kWaiter) return static_cast<int>(random.below(choice.count));
    const auto kind = static_cast<std::size_t>(choice.kind);
    ++asked_[kind];
    const std::uint32_t wanted = kWanted[kind][draws_ >> (3 * kind) & 7];
    if (wanted == 0 || random.below(wanted + last_[kind] + 1) >= wanted) return 0;
    return 1 + static_cast<int>(random.below(choice.count - 1));
  }

 private:
  static constexpr std::size_t kKinds = static_cast<std::size_t>(ChoiceKind::kReuse) + 1;
  // By kind, how many unusual values an execution aims for: eight equally likely counts.
  static constexpr std::array<std::array<std::uint8_t, 8>, kKinds> kWanted = {{
      {},                            // kThread
      {},                            // kWaiter
      {0, 0, 0, 0, 1, 1, 2, 4},      // kSpurious
      {0, 0, 0, 1, 1, 2, 4, 16},     // kTimeout
      {0, 1, 2, 2, 4, 8, 16, 64},    // kRead
      {0, 0, 0, 1, 1, 2, 4, 16},     // kPlace
      {0, 1, 2, 4, 8, 16, 64, 255},  // kReuse
  }};

  std::uint64_t draws_ = 0;  // Three bits for each kind, which index its row of kWanted.
  std::array<std::uint32_t, kKinds> asked_{};
  std::array<std::uint32_t, kKinds> last_{};
};

}  // namespace linsift::scheduler
