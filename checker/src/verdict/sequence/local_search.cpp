// Grows the legal prefix, and decides what each attempt tries.
#include "sequence/local_search.h"

#include <algorithm>
#include <array>
#include <bit>

namespace linsift::checker {
namespace {

constexpr std::uint64_t kAttemptMoves = 64;  // In the shortest attempt.
// Attempts take these in turn, since no one temperature suits every fault.
constexpr std::array kFaultOdds = {0.02, 0.05, 0.01, 0.12};
// With repeated values, a pending call can often get past a fault that it has nothing to do with.
// So a switch must get this many calls further to be kept.
constexpr std::uint32_t kMargin = 24;

// 1, 1, 2, 1, 1, 2, 4...: restarts of these lengths lose at most a logarithmic factor to the best
// fixed length (Luby, Sinclair and Zuckerman).
std::uint64_t luby(std::uint64_t index) {
  while (!std::has_single_bit(index + 1)) index -= std::bit_floor(index) - 1;
  return (index + 1) / 2;
}

}  // namespace

LocalSearch::LocalSearch(const Actions& actions, std::span<const History::Edge> links,
                         Pending first_guess)
    : actions_(actions),
      arrangement_(actions.layout == Layout::kRow ? arrange_row(actions, links)
                                                  : arrange_multiset(actions, links)) {
  for (std::uint32_t turn = 0; turn < order_.size(); ++turn) {
    const Action& action = actions.all[order_.at(turn)];
    const bool is_long = turn + 2 * kNear < order_.size() &&
                         !order_.precedes(order_.at(turn), order_.at(turn + 2 * kNear));
    if (action.alternative || (is_long && action.effect.growth() != 0))
      loose_.push_back(order_.at(turn));
  }
  std::ranges::stable_sort(loose_, {},
                           [&](std::uint32_t call) { return actions.all[call].interval.call; });
  for (const std::uint32_t call : loose_) {
    if (first_guess == Pending::kHadNoEffect || actions.all[call].interval.required) continue;
    if (!actions.all[call].alternative) continue;
    switch_effect(call);
    kept_.push_back(call);
  }
  if (order_.size() > 0) settle_at(0);
}

bool LocalSearch::run(Budget& budget, std::uint64_t stall_limit) {
  if (order_.size() < actions_.all.size()) return false;
  constexpr std::uint64_t kStepsBetweenChecks = 4096;
  std::uint64_t stalled = 0;
  for (std::uint32_t record = record_;
       stalled <= stall_limit && budget.allows(displaced_.size() * 16);) {
    for (steps_ = 0; steps_ < kStepsBetweenChecks; ++steps_) {
      pass_legal_calls();
      if (order_.faults() == 0) return true;
      moves_left_-- == 0 ? restart() : move();
    }
    budget.steps += steps_;
    stalled = std::exchange(record, record_) == record_ ? stalled + steps_ : 0;
  }
  return false;
}

void LocalSearch::pass_legal_calls() {
  for (; order_.faults() == 0 && order_.horizon() < order_.size(); ++steps_) {
    const std::uint32_t horizon = order_.horizon();
    if (horizon >= prefix_ + (switched_.empty() ? 1 : kMargin)) {
      for (const std::uint32_t call : switched_) {
        if (std::erase(kept_, call) == 0) kept_.push_back(call);
      }
      settle_at(horizon);
    }
    if (horizon >= attempt_reach_) {
      attempt_reach_ = horizon + 1;
      moves_left_ = attempt_length_;
    }
    order_.advance();
  }
}

void LocalSearch::settle_at(std::uint32_t turn) {
  displaced_.clear();
  switched_.clear();
  prefix_ = turn;
  failures_ = 0;
  attempt_length_ = kAttemptMoves;
  fault_odds_ = kFaultOdds[0];
  if (turn < record_) return;
  if (turn >= backtracked_at_ + kMargin) backtracks_ = 0;
  record_ = turn;
  obstacle_ = order_.at(turn);
}

std::uint32_t LocalSearch::persistence() const {
  return static_cast<std::uint32_t>(luby(backtracks_ + 1));
}

void LocalSearch::restart() {
  attempt_length_ = moves_left_ = kAttemptMoves * luby(++failures_);
  fault_odds_ = kFaultOdds[failures_ % kFaultOdds.size()];
  in_the_way_.reset();
  // A switch that has not paid off yet is sometimes built on, since two may be needed together.
  if (!switched_.empty() && below(attempt_reach_ > prefix_ + 1 ? 3 : 8) == 0) return try_switch();
  roll_back();
  pass_legal_calls();
  if (order_.faults() == 0) return;
  if (failures_ > persistence() * kBeforeBacktracking) return backtrack();
  if (failures_ > persistence() * kBeforeRelocating && below(4) != 0) try_switch();
}

void LocalSearch::roll_back() {
  attempt_reach_ = 0;
  for (const auto& [turn, call] : displaced_) order_.retreat_to(turn);
  for (; !switched_.empty(); switched_.pop_back()) switch_effect(switched_.back());
  for (; !displaced_.empty(); displaced_.pop_back())
    order_.put(displaced_.back().first, displaced_.back().second);
}

}  // namespace linsift::checker
