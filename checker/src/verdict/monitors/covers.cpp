// The greedy cover of an interval: always take the item that is held longest.
#include "monitors/covers.h"

#include <algorithm>
#include <utility>

#include "monitors/sorted_order.h"

namespace linsift::checker::monitors {

Covers::Covers(const Collection& collection, std::vector<Index> candidates)
    : items_(collection.items), candidates_(std::move(candidates)) {
  sort_by_key(candidates_, [&](Index item) { return items_[item].held_after(); });
  const auto outlasts = [&](Index item, Index other) {
    return other == kNone || items_[item].held_before() > items_[other].held_before();
  };
  Leaders leaders;
  leaders_.reserve(candidates_.size());
  for (const Index item : candidates_) {
    if (outlasts(item, leaders.first)) {
      leaders = {item, leaders.first};
    } else if (outlasts(item, leaders.second)) {
      leaders.second = item;
    }
    leaders_.push_back(leaders);
  }
}

std::vector<Index> Covers::of(Window window, Index except) const {
  std::vector<Index> chain;
  for (Time time = window.call; time <= window.ret; time = items_[chain.back()].held_before()) {
    const auto later = std::ranges::partition_point(
        candidates_, [&](Index item) { return items_[item].held_after() < time; });
    const Leaders& leaders = leaders_[later - candidates_.begin() - 1];
    chain.push_back(leaders.first != except ? leaders.first : leaders.second);
  }
  return chain;
}

}  // namespace linsift::checker::monitors
