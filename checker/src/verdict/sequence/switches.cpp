// The local search's large changes: to pending calls, to long ones, and to the legal prefix.
#include <algorithm>
#include <cstdlib>

#include "sequence/local_search.h"

namespace linsift::checker {

// Most often one that was called shortly before `centre`.
std::optional<std::uint32_t> LocalSearch::choose_loose(std::uint32_t fault, std::uint32_t centre,
                                                       std::int32_t excess) {
  const auto time_of = [&](std::uint32_t call) { return actions_.all[call].interval.call; };
  const std::uint32_t ahead =
      std::min(order_.turn_of(centre) + geometric(kNear / 3), order_.size() - 1);
  // A pending call from long ago is the less likely cause, and may be needed elsewhere, so it waits
  // longer.
  const std::uint32_t reach_back =
      2 * kNear << (std::clamp(failures_ / persistence(), kBeforeSwitching, kBeforeBacktracking) -
                    kBeforeSwitching) /
                       4;
  const std::int64_t earliest = time_of(order_.at(ahead - std::min(ahead, reach_back)));
  const bool may_switch = failures_ > persistence() * kBeforeSwitching;
  const bool may_switch_back = below(3) == 0;
  const bool any_value = excess != 0 || below(4) == 0;
  const auto can_help = [&](std::uint32_t call) {
    const Action& action = actions_.all[call];
    if (order_.precedes(call, centre)) return false;
    if (!action.alternative) return true;
    if (!may_switch || (!action.interval.required && time_of(call) < earliest)) return false;
    if (order_.effect(call) != action.effect)
      return may_switch_back && action.alternative->growth() * excess >= 0;
    return action.alternative->growth() * excess <= 0 &&
           (any_value || action.alternative->kind != Effect::Kind::kPush ||
            action.alternative->value == order_.effect(fault).value);
  };
  auto next = std::ranges::upper_bound(loose_, time_of(order_.at(ahead)), {}, time_of);
  std::vector<std::uint32_t> helpful;
  for (const std::size_t wanted = heavy_tailed(); next != loose_.begin(); ++steps_) {
    if (can_help(*--next)) helpful.push_back(*next);
    if (helpful.size() > wanted) return helpful.back();
  }
  if (helpful.empty()) return std::nullopt;
  return helpful[below(static_cast<std::uint32_t>(helpful.size()))];
}

// Switches a call to its alternative, or takes a long one to another part of its interval. Either
// shifts all the calls after it, which slides could only do through too many faults.
void LocalSearch::try_switch() {
  const std::uint32_t fault = order_.faulty(below(UINT32_MAX));
  const std::uint32_t centre = below(2) == 0 ? fault : order_.source_of(fault).value_or(fault);
  // Several pending pops may go unnoticed until one result tells the size.
  const std::int32_t excess = below(8) == 0 ? 0 : order_.excess_at(fault);
  for (std::uint32_t left = std::max(1, std::abs(excess) - static_cast<std::int32_t>(geometric(1)));
       left > 0; --left) {
    const std::optional<std::uint32_t> call = choose_loose(fault, centre, excess);
    if (!call) return;
    const Action& action = actions_.all[*call];
    if (!action.alternative) return relocate(*call, order_.turn_of(centre));
    if (order_.effect(*call) == action.effect &&
        (below(4) != 0 || !replace_kept(*call, order_.turn_of(centre)))) {
      relocate(*call, order_.turn_of(centre));
    }
    switch_on_trial(*call);
  }
}

// A size tells that some pending push took effect, but not which. So `call` may be the one that was
// meant, in place of a like one before `turn`. Returns whether there is such.
bool LocalSearch::replace_kept(std::uint32_t call, std::uint32_t turn) {
  std::vector<std::uint32_t> rivals;
  for (const std::uint32_t other : kept_) {
    if (order_.effect(other).growth() == actions_.all[call].alternative->growth() &&
        order_.turn_of(other) < turn && order_.turn_of(other) + kNear > order_.turn_of(call)) {
      rivals.push_back(other);
    }
  }
  if (rivals.empty()) return false;
  const std::uint32_t rival = rivals[heavy_tailed() % rivals.size()];
  switch_on_trial(rival);
  move_to(call, order_.turn_of(rival));
  return true;
}

void LocalSearch::switch_on_trial(std::uint32_t call) {
  switch_effect(call);
  switched_.push_back(call);
}

// Most calls that take effect do so at once, or just before they return. Others may as well do so
// at `turn`, where they are missed.
void LocalSearch::relocate(std::uint32_t call, std::uint32_t turn) {
  const bool is_pending = !actions_.all[call].interval.required;
  const std::uint32_t old_turn = order_.turn_of(call);
  const std::uint32_t way = below(is_pending ? 2 : 4);
  if (way == 0 && (!is_pending || turn < old_turn + 16 * kNear)) {
    move_to(call, 0);
    move_to(call, std::min(order_.turn_of(call) + geometric(kNear / 2), turn));
  } else if (way == 3) {
    move_to(call, order_.size() - 1);
    move_to(call, order_.turn_of(call) - std::min(order_.turn_of(call), geometric(kNear / 2)));
  } else {
    move_to(call, turn - std::min(turn, heavy_tailed() + (old_turn < turn ? 1 : 0)));
  }
  attempt_reach_ = 0;
  order_.retreat_to(is_pending ? order_.turn_of(call) : std::min(old_turn, order_.turn_of(call)));
}

// Gives up some of the legal order, whose choices may have led into a dead end.
void LocalSearch::backtrack() {
  if (backtracks_++ == 0) backtracked_at_ = record_;
  const std::uint32_t fault = order_.faulty(0);
  const std::uint32_t centre = below(2) == 0 ? fault : order_.source_of(fault).value_or(fault);
  const std::uint32_t turn = order_.turn_of(centre);
  const std::uint32_t way = below(4);
  failures_ = 0;
  if (way < 2 && !kept_.empty()) {
    take_back_switches(fault);
  } else if (const auto call = choose_loose(fault, centre, 0); call && way % 2 == 0) {
    relocate(*call, turn);
  } else {
    order_.reset(turn - std::min(turn, kNear << geometric(2) % 10),
                 std::min(order_.horizon() + kNear, order_.size()));
    attempt_reach_ = 0;
  }
  settle_at(order_.horizon());
}

// Late ones, or those that used a cell near the fault's.
void LocalSearch::take_back_switches(std::uint32_t fault) {
  std::vector<std::uint32_t> suspects(kept_.rbegin(), kept_.rend());
  std::stable_partition(suspects.begin(), suspects.end(), [&](std::uint32_t call) {
    return order_.turn_of(call) < order_.horizon();
  });
  if (below(2) == 0) {
    std::ranges::stable_sort(suspects, {}, [&](std::uint32_t call) {
      return order_.turn_of(call) < order_.horizon()
                 ? std::abs(order_.cell_of(call) - order_.cell_of(fault))
                 : INT32_MAX;
    });
  }
  const std::size_t last = heavy_tailed() % suspects.size();
  for (std::size_t i = below(2) == 0 ? 0 : last; i <= last; ++i) {
    switch_effect(suspects[i]);
    std::erase(kept_, suspects[i]);
  }
}

// Or as near to `turn` as the call may go.
void LocalSearch::move_to(std::uint32_t call, std::uint32_t turn) {
  for (; order_.turn_of(call) != turn; ++steps_) {
    const std::uint32_t first = order_.turn_of(call) - (order_.turn_of(call) < turn ? 0 : 1);
    if (order_.precedes(order_.at(first), order_.at(first + 1))) return;
    displaced_.emplace_back(first, order_.at(first));
    displaced_.emplace_back(first + 1, order_.at(first + 1));
    order_.swap(first);
  }
}

// That moves the ends for every later call, so those are judged anew.
void LocalSearch::switch_effect(std::uint32_t call) {
  const Action& action = actions_.all[call];
  order_.retreat_to(order_.turn_of(call));
  attempt_reach_ = 0;
  order_.set_effect(call,
                    order_.effect(call) == action.effect ? *action.alternative : action.effect);
}

}  // namespace linsift::checker
