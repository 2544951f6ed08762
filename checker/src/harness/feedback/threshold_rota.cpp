#include "feedback/threshold_rota.h"

#include <algorithm>
#include <cmath>

namespace linsift::checker {
namespace {

// Code that is reached for the first time gets this many times the attention.
constexpr std::uint64_t kWeightOfAFirst = 4;
constexpr std::uint64_t kVisitsToAFirst = 32;
constexpr std::uint64_t kVisitsToAnother = 3;

}  // namespace

// The before part is also drawn, judged, run again as a check, and at times drained.
std::uint64_t ThresholdRota::cost_of(const Threshold& threshold) const {
  constexpr std::uint64_t kWorkOfTheRest = 300;
  const std::uint64_t set_ups = resumes_ ? 4 + executions_ / 4 : 2 + executions_;
  return executions_ * (threshold.work + kWorkOfTheRest) + set_ups * threshold.work_before;
}

std::optional<std::size_t> ThresholdRota::next(std::span<const Threshold> thresholds) {
  if (thresholds.empty()) return std::nullopt;
  const auto weight = [&](std::size_t i) { return thresholds[i].is_first ? kWeightOfAFirst : 1; };
  for (std::size_t i = accounts_.size(); i < thresholds.size(); ++i) {
    accounts_.push_back(
        {cost_of(thresholds[i]), thresholds[i].is_first ? kVisitsToAFirst : kVisitsToAnother});
    const Threshold& threshold = thresholds[i];
    const std::uint64_t usual = threshold.work_before / threshold.position;
    income_ = std::min(income_, cost_of({.sequence = {}, .work = 8 * usual}) / 2);
  }
  savings_ += income_;

  const auto is_granted = [&](const Account& account) {
    return account.granted_visits > 0 && account.cost <= grant_;
  };
  const auto rank = [&](const Account& account) {
    return std::pair(!is_granted(account), account.standing);
  };
  const auto account = std::ranges::min_element(accounts_, {}, rank);
  const std::size_t index = account - accounts_.begin();
  if (is_granted(*account)) {
    --account->granted_visits;
    grant_ -= account->cost;
  } else if (account->cost <= savings_) {
    savings_ -= account->cost;
  } else {
    return std::nullopt;
  }
  // Between equal visits and equal work.
  account->standing +=
      static_cast<std::uint64_t>(std::sqrt(account->cost)) * kWeightOfAFirst / weight(index);
  return index;
}

}  // namespace linsift::checker
