// The priority queue monitor. The history is legal exactly if every peek and pop has a time in its
// window that no item of higher priority covers (Lee and Mathur, arXiv 2410.04581).
#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "monitors/collection.h"
#include "monitors/covers.h"
#include "monitors/time_set.h"

namespace linsift::checker::monitors {
namespace {

// Keeps the item for as short a time as it can, which adds only times that are covered already.
void place(const Collection& collection, Index index, Index rank, const TimeSet& uncovered,
           std::vector<Placement>& placements) {
  const Item& item = collection.items[index];
  const Time popped = uncovered.at_or_after(item.held_before());
  const auto add = [&](Time time, Placement::Kind kind, const Act& act) {
    // At one time, the items that leave go first, best first; then those that stay, best last.
    const std::int64_t turn = time == popped ? rank : INT64_MAX - rank;
    placements.push_back({time, turn, kind, index, act.operation});
  };
  Time pushed = std::min(item.held_after(), popped);
  for (const Act& peek : collection.peeks_of(index)) {
    const Time seen = uncovered.at_or_before(std::min(peek.window.ret, popped));
    pushed = std::min(pushed, seen);
    add(seen, Placement::Kind::kPeek, peek);
  }
  add(pushed, Placement::Kind::kPush, item.push);
  add(popped, Placement::Kind::kPop, item.pop);
}

}  // namespace

std::vector<Index> find_priority_fault(const Collection& collection,
                                       std::span<const Index> by_priority,
                                       std::vector<Placement>* placements) {
  constexpr Index kRanksAhead = 16;
  TimeSet uncovered = TimeSet::all(collection.end);
  const auto is_covered = [&](const Act& act) {
    return uncovered.at_or_after(act.window.call) > act.window.ret;
  };
  for (Index rank = 0; rank < by_priority.size(); ++rank) {
    if (rank + kRanksAhead < by_priority.size()) {
      __builtin_prefetch(&collection.items[by_priority[rank + kRanksAhead]]);
    }
    const Index index = by_priority[rank];
    const Item& item = collection.items[index];
    const std::span<const Act> peeks = collection.peeks_of(index);
    const auto peek = std::ranges::find_if(peeks, is_covered);
    if (peek != peeks.end() || is_covered(item.pop)) {
      const Covers better(collection, {by_priority.begin(), by_priority.begin() + rank});
      std::vector<Index> fault = better.of((peek != peeks.end() ? *peek : item.pop).window);
      fault.push_back(index);
      return fault;
    }
    if (placements != nullptr) place(collection, index, rank, uncovered, *placements);
    uncovered.erase_between(item.held_after(), item.held_before());
  }
  return {};
}

}  // namespace linsift::checker::monitors
