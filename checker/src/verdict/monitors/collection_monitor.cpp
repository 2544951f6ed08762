// What the monitors of queues, stacks and priority queues share: empty results, pending pops, and
// making a witness.
//
// An empty result is legal exactly if some time in its window is not covered. The history splits
// there into two that are legal if the whole, without that result, is.
#include <algorithm>
#include <cstddef>
#include <numeric>
#include <optional>
#include <tuple>
#include <utility>
#include <variant>
#include <vector>

#include "monitors/collection.h"
#include "monitors/containers.h"
#include "monitors/covers.h"
#include "monitors/deadline.h"
#include "monitors/sorted_order.h"
#include "monitors/time_set.h"

namespace linsift::checker::monitors {
namespace {

// Bounds on the tries at giving pending pops their items: about this much work, in items.
constexpr std::size_t kWorkOnPendingPops = 4'000'000;
constexpr std::size_t kFewestTries = 16;
constexpr std::size_t kMostTries = 256;

// Items, and perhaps an empty result, that are illegal together.
struct Fault {
  std::vector<Index> items;
  Index empty = kNone;
};

std::vector<Index> order_by_priority(const Subject& subject, const Collection& collection) {
  const auto value_of = [&](Index item) -> const Value& {
    return subject[collection.items[item].push.operation].args[0];
  };
  std::vector<std::int64_t> numbers;
  numbers.reserve(collection.items.size());
  for (Index item = 0; item < collection.items.size(); ++item) {
    const Value& value = value_of(item);
    if (value.kind() == Value::Kind::kInteger) numbers.push_back(value.as_integer());
  }
  std::vector<Index> order;
  if (numbers.size() == collection.items.size()) {
    order = sorted_order(numbers.size(), [&](Index item) { return numbers[item]; });
  } else {
    order.resize(collection.items.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, value_of);
  }
  if (subject.query().container == Container::kLargestFirst) std::ranges::reverse(order);
  return order;
}

class CollectionMonitor {
 public:
  CollectionMonitor(const Subject& subject, Collection collection)
      : query_(subject.query()),
        collection_(std::move(collection)),
        is_given_(collection_.pending_pops.size()),
        tries_left_(
            std::clamp(kWorkOnPendingPops / (subject.size() + 1), kFewestTries, kMostTries)) {
    if (query_.container != Container::kQueue && query_.container != Container::kStack) {
      by_priority_ = order_by_priority(subject, collection_);
    }
  }

  MonitorAnswer run() {
    if (const std::optional<Fault> fault = find_fault()) {
      blame(*fault);
      if (!is_mendable(*fault)) return reject_all_blamed();
      if (const std::optional<Fault> lasting = find_fault_with_all_popped()) {
        culprits_.clear();
        blame(*lasting);
        return reject_all_blamed();
      }
      if (!mends_by_urgency() && !mend(*fault)) {
        return tries_left_ > 0 ? reject_all_blamed() : not_applicable();
      }
    }
    if (collection_.has_sizes) return not_applicable();
    return accept(query_.wants_witness ? witness() : std::vector<Index>());
  }

 private:
  std::optional<Fault> find_fault() {
    placements_.clear();
    std::vector<Placement>* const placements = query_.wants_witness ? &placements_ : nullptr;
    std::vector<Index> items;
    if (query_.container == Container::kQueue) {
      items = find_queue_fault(collection_, placements);
    } else if (query_.container == Container::kStack) {
      items = find_stack_fault(collection_, placements);
    } else {
      items = find_priority_fault(collection_, by_priority_, placements);
    }
    if (!items.empty()) return Fault{std::move(items)};
    return find_fault_in_empties();
  }

  std::optional<Fault> find_fault_in_empties() {
    splits_.clear();
    if (collection_.empties.empty()) return std::nullopt;
    TimeSet uncovered = TimeSet::all(collection_.end);
    for (const Item& item : collection_.items) {
      uncovered.erase_between(item.held_after(), item.held_before());
    }
    for (const Act& empty : collection_.empties) {
      const Time time = uncovered.at_or_after(empty.window.call);
      if (time > empty.window.ret) {
        std::vector<Index> all(collection_.items.size());
        std::iota(all.begin(), all.end(), 0);
        return Fault{Covers(collection_, std::move(all)).of(empty.window), empty.operation};
      }
      if (query_.wants_witness) splits_.push_back({time, empty.operation});
    }
    return std::nullopt;
  }

  bool is_left(Index item) const { return collection_.items[item].pop.operation == kNone; }

  bool is_mendable(const Fault& fault) const {
    return !is_given_.empty() &&
           std::ranges::any_of(fault.items, [&](Index item) { return is_left(item); });
  }

  // A fault that stays even if the first pending pop could take every item that is left.
  std::optional<Fault> find_fault_with_all_popped() {
    const auto set_pops = [&](const Act& pop) {
      for (Index item = 0; item < collection_.items.size(); ++item) {
        if (is_left(item)) collection_.set_pop(item, pop);
      }
    };
    set_pops({collection_.pending_pops[0].window, kNone});
    std::optional<Fault> fault = find_fault();
    set_pops(collection_.no_pop());
    return fault;
  }

  bool mends_by_urgency() {
    const std::vector<Index> urgent = most_urgent_items(collection_, query_.container);
    for (std::size_t i = 0; i < urgent.size(); ++i) {
      collection_.set_pop(urgent[i], collection_.pending_pops[i]);
    }
    if (!find_fault()) return true;
    for (const Index item : urgent) collection_.set_pop(item, collection_.no_pop());
    return false;
  }

  // Only a pending pop that takes one of the fault's own items can cure it: tries each such choice.
  bool mend(const Fault& fault) {
    for (std::size_t pop = 0; pop < is_given_.size(); ++pop) {
      if (is_given_[pop]) continue;
      is_given_[pop] = true;
      for (const Index item : fault.items) {
        if (!is_left(item)) continue;
        if (tries_left_ == 0) return false;
        --tries_left_;
        check_deadline();
        collection_.set_pop(item, collection_.pending_pops[pop]);
        const std::optional<Fault> next = find_fault();
        if (!next) return true;
        blame(*next);
        if (mend(*next)) return true;
        collection_.set_pop(item, collection_.no_pop());
      }
      is_given_[pop] = false;
    }
    return false;
  }

  void blame(const Fault& fault) {
    if (fault.empty != kNone) culprits_.push_back(fault.empty);
    for (const Index index : fault.items) {
      const Item& item = collection_.items[index];
      culprits_.push_back(item.push.operation);
      for (const Act& peek : collection_.peeks_of(index)) culprits_.push_back(peek.operation);
      if (!is_left(index)) culprits_.push_back(item.pop.operation);
      blames_item_left_ |= is_left(index);
    }
  }

  MonitorAnswer reject_all_blamed() {
    // Without the pending pops, an item that is left would look more at fault than it is.
    if (blames_item_left_) {
      for (const Act& pop : collection_.pending_pops) culprits_.push_back(pop.operation);
    }
    return reject(std::move(culprits_));
  }

  // Each item goes, whole, before the first empty result that it can.
  std::vector<Index> witness() {
    std::ranges::sort(splits_);
    std::vector<Index> parts;
    parts.reserve(collection_.items.size());
    for (const Item& item : collection_.items) {
      const auto split = std::ranges::lower_bound(splits_, std::pair(item.held_before(), Index{0}));
      parts.push_back(static_cast<Index>(split - splits_.begin()));
    }
    const auto moment = [&](Index i) {
      return key_of_pair(parts[placements_[i].item], placements_[i].time);
    };
    std::vector<Index> order = sorted_order(placements_.size(), moment);
    for (auto first = order.begin(); first != order.end();) {
      const auto last =
          std::find_if(first, order.end(), [&](Index i) { return moment(i) != moment(*first); });
      std::ranges::sort(first, last, {}, [&](Index i) {
        return std::tuple(placements_[i].turn, placements_[i].kind, i);
      });
      first = last;
    }

    std::vector<Index> witness;
    witness.reserve(order.size() + splits_.size());
    std::size_t part = 0;
    for (const Index i : order) {
      const Placement& placement = placements_[i];
      if (placement.operation == kNone) break;  // The rest happens after the history's end.
      for (; part < parts[placement.item]; ++part) witness.push_back(splits_[part].second);
      witness.push_back(placement.operation);
    }
    for (; part < splits_.size(); ++part) witness.push_back(splits_[part].second);
    return witness;
  }

  const MonitorQuery& query_;
  Collection collection_;
  std::vector<Index> by_priority_;
  std::vector<bool> is_given_;  // For each pending pop: whether it has an item.
  std::size_t tries_left_;
  std::vector<Placement> placements_;
  std::vector<std::pair<Time, Index>> splits_;  // When each empty result takes effect.
  std::vector<Index> culprits_;
  bool blames_item_left_ = false;
};

}  // namespace

MonitorAnswer monitor_collection(const Subject& subject, const Timeline& timeline) {
  if (!holds_nothing(subject.query().initial)) return not_applicable();
  std::variant<Collection, MonitorAnswer> gathered = Collection::of(subject, timeline);
  if (auto* answer = std::get_if<MonitorAnswer>(&gathered)) return std::move(*answer);
  return CollectionMonitor(subject, std::get<Collection>(std::move(gathered))).run();
}

}  // namespace linsift::checker::monitors
