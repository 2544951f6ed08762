// Groups a collection's operations by value, and tightens their windows.
#include "monitors/collection.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "monitors/large_vector.h"
#include "monitors/sorted_order.h"
#include "monitors/value_ids.h"

namespace linsift::checker::monitors {
namespace {

// How many operations ahead a value's id is fetched into the cache.
constexpr Index kLookAhead = 16;

class Gatherer {
 public:
  Gatherer(const Subject& subject, const Timeline& timeline)
      : subject_(subject), timeline_(timeline), ids_(subject.size()) {
    collection_.end = timeline.end;
    collection_.items = with_capacity<Item>(subject.size());
  }

  std::variant<Collection, MonitorAnswer> run() {
    for (Index at = 0; at < subject_.size(); ++at) {
      subject_.prefetch_after(at);
      if (at + kLookAhead < subject_.size()) {
        for (const Value& value : subject_[at + kLookAhead].args.span()) ids_.prefetch(value);
      }
      if (!subject_.is_idle(subject_[at]) && !add(at)) return not_applicable();
    }
    // A pending push of a value that nobody saw may as well never have happened.
    for (const Index at : pending_pushes_) {
      if (ids_.find(subject_[at].args[0]) != kNone && !add_push(at)) return not_applicable();
    }
    if (bad_push_ != kNone) return reject({bad_push_});
    group_peeks();
    for (Index item = 0; item < collection_.items.size() && bad_item_ == kNone; ++item) {
      if (!tighten(item)) bad_item_ = item;
    }
    if (bad_item_ != kNone) return reject(operations_on(bad_item_));
    std::ranges::stable_sort(collection_.pending_pops, {},
                             [](const Act& pop) { return pop.window.call; });
    return std::move(collection_);
  }

 private:
  struct Peek {
    Index item;
    Index operation;
  };

  Act act(Index at) const { return {timeline_.windows[at], at}; }

  Index item_of(const Value& value) {
    const Index item = ids_.intern(value);
    if (item == collection_.items.size()) collection_.items.push_back({{}, collection_.no_pop()});
    return item;
  }

  // False if the operation is outside the preconditions.
  bool add(Index at) {
    const Operation& operation = subject_[at];
    const Method method = subject_.method(operation);
    if (method == Method::kPush) {
      // Null cannot be told from an empty result.
      if (operation.args[0].is_null() || (operation.unchecked && operation.may_fail)) return false;
      if (operation.pending) {
        pending_pushes_.push_back(at);
      } else if (!is_done(operation)) {
        bad_push_ = at;
      } else {
        return add_push(at);
      }
    } else if (operation.pending) {
      collection_.pending_pops.push_back({{timeline_.windows[at].call, timeline_.end}, at});
    } else if (method == Method::kPop || method == Method::kPeek) {
      return add_sighting(at, method);
    } else if (operation.result == (method == Method::kSize ? Value(0) : Value(true))) {
      collection_.empties.push_back(act(at));
    } else {
      collection_.has_sizes = true;
    }
    return true;
  }

  bool add_push(Index at) {
    const Index item = item_of(subject_[at].args[0]);
    return std::exchange(collection_.items[item].push, act(at)).operation == kNone;
  }

  bool add_sighting(Index at, Method method) {
    const Operation& operation = subject_[at];
    const Value& result = operation.result;
    if (operation.unchecked) return false;
    if (operation.may_fail && (result == Value(false) || holds_nothing(result))) return false;
    if (result.is_null()) {
      collection_.empties.push_back(act(at));
      return true;
    }
    const Index item = item_of(result);
    if (method == Method::kPeek) {
      peeks_.push_back({item, at});
    } else if (std::exchange(collection_.items[item].pop, act(at)).operation != kNone) {
      bad_item_ = std::min(bad_item_, item);
    }
    return true;
  }

  void group_peeks() {
    if (peeks_.empty()) return;
    sort_by_key(peeks_, [](const Peek& peek) { return peek.item; });
    std::vector<Index>& firsts = collection_.first_peeks;
    firsts.resize(collection_.items.size() + 1);
    for (const Peek& peek : peeks_) {
      collection_.peeks.push_back(act(peek.operation));
      ++firsts[peek.item + 1];
    }
    std::partial_sum(firsts.begin(), firsts.end(), firsts.begin());
  }

  // False if the item's operations are illegal by themselves.
  bool tighten(Index index) {
    Item& item = collection_.items[index];
    Window& push = item.push.window;
    const Window& pop = item.pop.window;
    push.ret = std::min(push.ret, pop.ret);
    if (!peeks_.empty()) {
      for (Index i = collection_.first_peeks[index]; i < collection_.first_peeks[index + 1]; ++i) {
        Window& peek = collection_.peeks[i].window;
        peek = {std::max(peek.call, push.call), std::min(peek.ret, pop.ret)};
        push.ret = std::min(push.ret, peek.ret);
      }
    }
    collection_.set_pop(index, item.pop);
    return item.push.operation != kNone && push.call <= push.ret && pop.call <= pop.ret;
  }

  std::vector<Index> operations_on(Index item) {
    std::vector<Index> found;
    for (Index at = 0; at < subject_.size(); ++at) {
      const Operation& operation = subject_[at];
      const Method method = subject_.method(operation);
      if (subject_.is_idle(operation) || method == Method::kSize || method == Method::kEmpty) {
        continue;
      }
      if (method == Method::kPop && operation.pending) continue;
      if (ids_.find(method == Method::kPush ? operation.args[0] : operation.result) == item) {
        found.push_back(at);
      }
    }
    return found;
  }

  const Subject& subject_;
  const Timeline& timeline_;
  ValueIds ids_;
  Collection collection_;
  std::vector<Peek> peeks_;
  std::vector<Index> pending_pushes_;
  Index bad_push_ = kNone;  // One that failed, which an unbounded collection never does.
  Index bad_item_ = kNone;
};

}  // namespace

std::variant<Collection, MonitorAnswer> Collection::of(const Subject& subject,
                                                       const Timeline& timeline) {
  return Gatherer(subject, timeline).run();
}

void Collection::set_pop(Index item, Act pop) {
  Time& call = pop.window.call;
  call = std::max(call, items[item].push.window.call);
  for (const Act& peek : peeks_of(item)) call = std::max(call, peek.window.call);
  items[item].pop = pop;
}

}  // namespace linsift::checker::monitors
