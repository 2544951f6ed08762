// The queue monitor. An item must go through the queue before another if its push precedes the
// other's push, or one of its peeks or its pop precedes one of the other's. The history is legal
// exactly if those demands have no cycle, so this is a topological sort of two interval orders.
#include <algorithm>
#include <cstdint>
#include <functional>
#include <queue>
#include <vector>

#include "monitors/collection.h"
#include "monitors/sorted_order.h"

namespace linsift::checker::monitors {
namespace {

class QueueSorter {
 public:
  explicit QueueSorter(const Collection& collection)
      : collection_(collection),
        items_(collection.items),
        by_push_call_(sorted_order(items_.size(), [&](Index i) { return push_call(i); })),
        by_push_ret_(sorted_order(items_.size(), [&](Index i) { return items_[i].held_after(); })),
        by_front_ret_(sorted_order(items_.size(), [&](Index i) { return front_ret(i); })),
        taken_(items_.size()) {}

  // Takes an item that no other must precede. kNone if there is none. Some item must be left.
  Index take() {
    skip_taken(by_push_ret_, first_pushed_);
    skip_taken(by_front_ret_, first_in_front_);
    second_in_front_ = std::max(second_in_front_, first_in_front_ + 1);
    skip_taken(by_front_ret_, second_in_front_);

    const Time push_limit = items_[by_push_ret_[first_pushed_]].held_after();
    Index item = by_front_ret_[first_in_front_];
    // An item's own peeks do not hold back its pop, so the first is measured against the second.
    const bool is_free = push_call(item) <= push_limit &&
                         (second_in_front_ == items_.size() ||
                          items_[item].held_before() <= front_ret(by_front_ret_[second_in_front_]));
    if (!is_free) {
      const Time front_limit = front_ret(item);
      item = earliest_pop(push_limit);
      if (items_[item].held_before() > front_limit) return kNone;
    }
    taken_[item] = 1;
    return item;
  }

  // After take() has failed: each of these items must follow another of them.
  std::vector<Index> cycle() const {
    std::vector<Index> items = {by_push_ret_[first_pushed_], by_front_ret_[first_in_front_],
                                by_front_ret_[second_in_front_]};
    std::ranges::sort(items);
    items.erase(std::unique(items.begin(), items.end()), items.end());
    for (const Index one : items) {
      for (const Index other : items) {
        if (one != other && precedes(one, other) && precedes(other, one)) return {one, other};
      }
    }
    return items;
  }

 private:
  Time push_call(Index item) const { return items_[item].push.window.call; }

  // By when the item has been seen at the front.
  Time front_ret(Index item) const {
    Time ret = items_[item].pop.window.ret;
    for (const Act& peek : collection_.peeks_of(item)) ret = std::min(ret, peek.window.ret);
    return ret;
  }

  bool precedes(Index one, Index other) const {
    return items_[one].held_after() < push_call(other) ||
           front_ret(one) < items_[other].held_before();
  }

  void skip_taken(const std::vector<Index>& order, std::size_t& place) const {
    while (place < order.size() && taken_[order[place]] != 0) ++place;
  }

  // Of the items left whose push is called by `push_limit`, the one whose pop is called first.
  Index earliest_pop(Time push_limit) {
    for (; next_called_ < items_.size(); ++next_called_) {
      const Index item = by_push_call_[next_called_];
      if (push_call(item) > push_limit) break;
      if (taken_[item] == 0) called_.push(key_of_pair(items_[item].held_before(), item));
    }
    while (taken_[static_cast<Index>(called_.top())] != 0) called_.pop();
    return static_cast<Index>(called_.top());
  }

  const Collection& collection_;
  const std::vector<Item>& items_;
  const std::vector<Index> by_push_call_;
  const std::vector<Index> by_push_ret_;
  const std::vector<Index> by_front_ret_;
  std::vector<std::uint8_t> taken_;
  std::size_t next_called_ = 0;
  std::size_t first_pushed_ = 0;
  std::size_t first_in_front_ = 0;
  std::size_t second_in_front_ = 0;
  std::priority_queue<std::int64_t, std::vector<std::int64_t>, std::greater<>> called_;
};

}  // namespace

std::vector<Index> find_queue_fault(const Collection& collection,
                                    std::vector<Placement>* placements) {
  using Kind = Placement::Kind;
  QueueSorter sorter(collection);
  Time pushed = 0;
  Time popped = 0;
  for (Index turn = 0; turn < collection.items.size(); ++turn) {
    const Index index = sorter.take();
    if (index == kNone) return sorter.cycle();
    if (placements == nullptr) continue;
    // Everything takes effect as early as the order of the items lets it.
    const Item& item = collection.items[index];
    pushed = std::max(pushed, item.push.window.call);
    placements->push_back({pushed, turn, Kind::kPush, index, item.push.operation});
    const Time in_front = std::max(pushed, popped);
    for (const Act& peek : collection.peeks_of(index)) {
      placements->push_back(
          {std::max(in_front, peek.window.call), turn, Kind::kPeek, index, peek.operation});
    }
    popped = std::max(in_front, item.pop.window.call);
    placements->push_back({popped, turn, Kind::kPop, index, item.pop.operation});
  }
  return {};
}

}  // namespace linsift::checker::monitors
