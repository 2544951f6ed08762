// Collection: the history of a queue, stack or priority queue with distinct values, value by value.
//
// Windows are tightened as in Lee and Mathur (arXiv 2410.04581): a value's push comes before all
// its other operations, and its pop after them. Strictly between the push's `ret` and the pop's
// `call` the value is then certainly held, and is said to cover those times.
#pragma once

#include <cstdint>
#include <span>
#include <variant>
#include <vector>

#include "monitors/subject.h"
#include "monitors/timeline.h"

namespace linsift::checker::monitors {

// An operation, with the times at which it may take effect.
struct Act {
  Window window;
  Index operation = kNone;
};

struct Item {
  Time held_after() const { return push.window.ret; }
  Time held_before() const { return pop.window.call; }

  Act push;
  Act pop;  // One that is never popped leaves at the timeline's end, by no operation.
};

struct Collection {
  // An answer instead, if the values repeat or the operations on one value are enough to reject.
  static std::variant<Collection, MonitorAnswer> of(const Subject& subject,
                                                    const Timeline& timeline);

  std::span<const Act> peeks_of(Index item) const {
    if (peeks.empty()) return {};
    return {peeks.data() + first_peeks[item], peeks.data() + first_peeks[item + 1]};
  }

  // Gives an item its pop, tightened.
  void set_pop(Index item, Act pop);
  // The pop of an item that is never popped.
  Act no_pop() const { return {{end, end}, kNone}; }

  std::vector<Item> items;
  std::vector<Act> peeks;          // By item.
  std::vector<Index> first_peeks;  // For each item, and one more, if there are any peeks.
  std::vector<Act> empties;        // The operations that found nothing held.
  std::vector<Act> pending_pops;   // By call.
  bool has_sizes = false;          // Some answer was a size above 0, or "not empty": left out.
  Time end = 0;
};

// Where an operation on an item stands in a witness.
struct Placement {
  enum class Kind : std::uint8_t { kPush, kPeek, kPop };

  Time time = 0;
  std::int64_t turn = 0;  // Orders different items at one time.
  Kind kind = Kind::kPush;
  Index item = 0;
  Index operation = kNone;
};

// Of the items that no pop took, one for each pending pop in turn, while there are any.
std::vector<Index> most_urgent_items(const Collection& collection, Container container);

// Each of these decides the pushes, peeks and pops, and ignores the rest. It returns items that are
// illegal by themselves, or else none, having added every item's acts to `placements` if given.
std::vector<Index> find_queue_fault(const Collection& collection,
                                    std::vector<Placement>* placements);
std::vector<Index> find_stack_fault(const Collection& collection,
                                    std::vector<Placement>* placements);
// `by_priority` has all the items, starting with the one that would be popped first.
std::vector<Index> find_priority_fault(const Collection& collection,
                                       std::span<const Index> by_priority,
                                       std::vector<Placement>* placements);

}  // namespace linsift::checker::monitors
