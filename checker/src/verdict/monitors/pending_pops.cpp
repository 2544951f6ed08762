// A first guess at which items the pending pops took. A pending pop can take effect at any time
// after its call, so the item that must go soonest gets the pop that was called first.
#include <algorithm>
#include <map>
#include <vector>

#include "monitors/collection.h"
#include "monitors/sorted_order.h"

namespace linsift::checker::monitors {
namespace {

// In a stack an item must go before the first pop of one that certainly lies under it, and before
// the first empty result that follows its push.
std::vector<Time> stack_deadlines(const Collection& collection, const std::vector<Index>& left) {
  const std::vector<Item>& items = collection.items;
  std::multimap<Time, Time> exits;  // The call and the return of each.
  for (const Act& empty : collection.empties) exits.emplace(empty.window.call, empty.window.ret);
  const std::vector<Index> pushed =
      sorted_order(items.size(), [&](Index item) { return items[item].held_after(); });
  auto under = pushed.begin();
  std::vector<Time> deadlines(left.size(), collection.end);
  for (const Index i :
       sorted_order(left.size(), [&](Index each) { return items[left[each]].push.window.call; })) {
    const Window push = items[left[i]].push.window;
    for (; under != pushed.end() && items[*under].held_after() < push.call; ++under) {
      const Act& pop = items[*under].pop;
      if (pop.operation != kNone && pop.window.call > push.call) {
        exits.emplace(pop.window.call, pop.window.ret);
      }
    }
    for (auto exit = exits.upper_bound(push.ret); exit != exits.end() && exit->first < deadlines[i];
         ++exit) {
      deadlines[i] = std::min(deadlines[i], exit->second);
    }
  }
  return deadlines;
}

}  // namespace

std::vector<Index> most_urgent_items(const Collection& collection, Container container) {
  std::vector<Index> left;
  for (Index item = 0; item < collection.items.size(); ++item) {
    if (collection.items[item].pop.operation == kNone) left.push_back(item);
  }
  const std::vector<Time> deadlines =
      container == Container::kStack ? stack_deadlines(collection, left) : std::vector<Time>();
  std::vector<Index> urgent = sorted_order(left.size(), [&](Index i) {
    return deadlines.empty() ? collection.items[left[i]].held_after() : deadlines[i];
  });
  urgent.resize(std::min(urgent.size(), collection.pending_pops.size()));
  for (Index& each : urgent) each = left[each];
  return urgent;
}

}  // namespace linsift::checker::monitors
