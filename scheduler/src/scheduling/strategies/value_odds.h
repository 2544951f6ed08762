// ValueOdds: how a sampling strategy answers the choices that are not of a thread.
//
// A fixed rate would give long executions many unusual values and short ones none. So each
// execution draws, for each kind, about how many it should have, and spreads them over as many
// choices as the last execution had.
#pragma once

#include <array>
#include <cstdint>
#include <utility>

#include "execution/strategy.h"
#include "linsift/random.h"

namespace linsift::scheduler {

class ValueOdds {
 public:
  void start(Random& random) {
    draws_ = random.next();
    loops_ = draw_loop_choice();
    last_ = asked_;
    asked_ = {};
  }

  void on_loop(LoopLength length, Random& random) {
    ends_late_ |= length == LoopLength::kEndsLate;
    if (length != LoopLength::kYielding && length != LoopLength::kEndless) return;
    outlasted_limit_ |= loops_ == LoopChoice::kRun;
    if (std::exchange(outlasted_, true)) return;
    runs_to_limit_ = random.below(16) == 0;
  }

  int pick(const ValueChoice& choice, Random& random) {
    if (choice.kind == ChoiceKind::kWaiter || choice.kind == ChoiceKind::kProcessor)
      return static_cast<int>(random.below(choice.count));
    if (choice.kind == ChoiceKind::kLoop) return static_cast<int>(loops_);
    const auto kind = static_cast<std::size_t>(choice.kind);
    ++asked_[kind];
    const std::uint32_t wanted = kWanted[kind][draws_ >> (3 * kind) & 7];
    if (wanted == 0 || random.below(wanted + last_[kind] + 1) >= wanted) return 0;
    return 1 + static_cast<int>(random.below(choice.count - 1));
  }

 private:
  // All loops of an execution go on in one way, as a wait may have several in a row. Most loops are
  // spins, which cost nothing to run. Once one has outlasted a run, few more are tried.
  LoopChoice draw_loop_choice() {
    if (std::exchange(runs_to_limit_, false)) return LoopChoice::kRun;
    // Such a loop takes as long whether it is held or not.
    if (ends_late_ && !outlasted_limit_ && (draws_ >> 48 & 1) == 0) return LoopChoice::kRun;
    const std::uint64_t draw = draws_ >> 32 & (outlasted_ ? 127 : 7);
    return draw == 0                 ? LoopChoice::kRunBriefly
           : (draws_ >> 40 & 7) == 0 ? LoopChoice::kStep
                                     : LoopChoice::kHold;
  }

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

  LoopChoice loops_ = LoopChoice::kHold;
  bool outlasted_ = false;
  bool outlasted_limit_ = false;
  bool ends_late_ = false;
  bool runs_to_limit_ = false;  // The next execution does.
  std::uint64_t draws_ = 0;     // Three bits for each kind, which index its row of kWanted.
  std::array<std::uint32_t, kKinds> asked_{};
  std::array<std::uint32_t, kKinds> last_{};
};

}  // namespace linsift::scheduler
