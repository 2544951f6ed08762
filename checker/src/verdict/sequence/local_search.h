// LocalSearch: looks for a witness of a collection by mending an order, as WalkSAT mends an
// assignment. It can find a witness, but cannot show that there is none.
//
// A depth-first search that has put two pushes in the wrong order learns so at their pops, and must
// then undo all that lies between. This goes straight to the push, and moves it or a neighbour.
//
// It keeps a legal prefix, and takes in one more call at a time. When that one is at fault it
// tries, in this order:
//
// 1. Moves: a call near the fault, or near the push that the fault saw, slides to a better place.
// 2. Switches: a pending call takes effect, or a long one goes to another part of its interval.
// 3. Backtracking: some of the prefix is given up, and found anew.
//
// An attempt is a limited number of moves. If it gets no further than before, it is undone.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "search/budget.h"
#include "sequence/arrangement.h"

namespace linsift::checker {

class LocalSearch {
 public:
  enum class Pending : std::uint8_t { kHadNoEffect, kTookEffect };

  // The actions must outlive it, and not have Layout::kOther. The same ones give the same result.
  LocalSearch(const Actions& actions, std::span<const History::Edge> links, Pending first_guess);

  // Whether it found a witness. It gives up after `stall_limit` steps that get no further than
  // before, or when the budget is spent, and may then be run again.
  bool run(Budget& budget, std::uint64_t stall_limit);

  std::vector<Move> witness() const { return order_.witness(); }
  // How many calls the longest legal prefix has had, and the call that came after them.
  std::uint32_t record() const { return record_; }
  std::uint32_t obstacle() const { return obstacle_; }

 private:
  void pass_legal_calls();
  void settle_at(std::uint32_t turn);
  void restart();
  void roll_back();
  // How many times the usual number of attempts this fault gets before the next backtracking.
  std::uint32_t persistence() const;

  // In moves.cpp.
  void move();
  std::uint32_t choose_near(std::uint32_t fault);
  void slide(std::uint32_t call, bool forward);
  void exchange_with_equal(std::uint32_t call, bool forward);

  // In switches.cpp.
  void try_switch();
  std::optional<std::uint32_t> choose_loose(std::uint32_t fault, std::uint32_t centre,
                                            std::int32_t excess);
  bool replace_kept(std::uint32_t call, std::uint32_t turn);
  void switch_on_trial(std::uint32_t call);
  void relocate(std::uint32_t call, std::uint32_t turn);
  void move_to(std::uint32_t call, std::uint32_t turn);
  void switch_effect(std::uint32_t call);
  void backtrack();
  void take_back_switches(std::uint32_t fault);

  std::uint32_t below(std::uint32_t bound) {
    return static_cast<std::uint32_t>((mix(++draws_) >> 32) * bound >> 32);
  }
  std::uint32_t geometric(std::uint32_t mean) {
    std::uint32_t count = 0;
    while (below(mean + 1) != 0) ++count;
    return count;
  }
  // Most often 0, but now and then far more.
  std::uint32_t heavy_tailed() { return geometric(1U << geometric(1) % 8) * 2 / 3; }

  // In turns: about as far as an ordinary call can move.
  static constexpr std::uint32_t kNear = 24;
  // In attempts at one fault: when long calls are first moved, when pending ones are first
  // switched, and when it backtracks.
  static constexpr std::uint32_t kBeforeRelocating = 3;
  static constexpr std::uint32_t kBeforeSwitching = 16;
  static constexpr std::uint32_t kBeforeBacktracking = 80;

  const Actions& actions_;
  std::unique_ptr<Arrangement> arrangement_;
  Arrangement& order_ = *arrangement_;
  std::vector<std::uint32_t> loose_;  // By time: the calls that have an alternative, or are long.

  std::uint32_t prefix_ = 0;         // The length of the legal prefix.
  std::vector<std::uint32_t> kept_;  // The calls that are switched in it.
  std::uint32_t failures_ = 0;       // Attempts since it last grew.
  std::uint32_t record_ = 0;
  std::uint32_t obstacle_ = 0;
  std::uint32_t backtracks_ = 0;  // Since the record passed `backtracked_at_`.
  std::uint32_t backtracked_at_ = 0;

  // The attempt: what undoes it (the call that each turn had, and the calls switched),
  std::vector<std::pair<std::uint32_t, std::uint32_t>> displaced_;
  std::vector<std::uint32_t> switched_;
  // how far it has got, and its moves, which it gets afresh whenever it gets further.
  std::uint32_t attempt_reach_ = 0;
  std::uint64_t attempt_length_ = 0;
  std::uint64_t moves_left_ = 0;
  double fault_odds_ =
      0;  // A place is this much less likely to be chosen for each fault that it adds.
  std::optional<std::pair<std::uint32_t, bool>>
      in_the_way_;  // Of the last slide, with its direction.

  std::uint64_t draws_ = 0;
  std::uint64_t steps_ = 0;
};

}  // namespace linsift::checker
