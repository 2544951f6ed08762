// The queues, strict and relaxed, the stack, the deque and the priority queues: one array of items
// each, which differ in where a push goes and in what a pop may give.
#include <algorithm>
#include <array>
#include <string>

#include "absl/strings/str_cat.h"
#include "models/built_in.h"
#include "models/lifetimes.h"
#include "models/versions.h"

namespace linsift::checker {
namespace {

using enum CollectionOp;
constexpr std::array kQueueAccesses = {kPushBack, kPopFront, kPeekFront, kSize, kEmpty};
constexpr std::array kStackAccesses = {kPushBack, kPopBack, kPeekBack, kSize, kEmpty};
constexpr std::array kDequeAccesses = {kPushFront, kPushBack, kPopFront, kPopBack, kSize, kEmpty};
constexpr std::array kWorkStealingAccesses = {kPushBack, kPopBack, kPopFront, kSize, kEmpty};

// How many neighbours a new item's lifetime is held against. A wrong order is one of pushes that
// overlap, so it lies among the last few.
constexpr std::size_t kNeighbours = 48;
constexpr std::size_t kItemsShown = 12;
constexpr std::int32_t kInitialProducer = INT32_MIN;

bool is_sorted(Family family) {
  return family == Family::kSmallestFirst || family == Family::kLargestFirst ||
         family == Family::kBag || family == Family::kPerProducerQueue;
}

// An item's tag is its producer in a per-producer queue, and otherwise the index of its lifetime.
class Collection final : public Machine {
 public:
  explicit Collection(Identity identity)
      : identity_(identity),
        accesses_(operations_of(identity.family)),
        sorted_(is_sorted(identity.family)),
        reach_(identity.family == Family::kKQueue ? identity.bound : 1),
        capacity_(identity.family == Family::kKQueue || identity.bound == 0 ? SIZE_MAX
                                                                            : identity.bound),
        versions_(sorted_) {}

  State start(const Value& init) override {
    prepared_ = false;
    State state = Versions::kEmpty;
    if (init.is_null()) return state;
    for (const Value& item : init.as_list()) {
      holds_null_ |= item.is_null();
      state = add(state, {words().encode(item)}, kInitialProducer, false, 0);
    }
    return state;
  }

  State prepare(const Value& init, std::span<Call> calls, std::span<Interval> intervals) override {
    const State first = start(init);
    std::vector<Word> initial;
    for (const Item& item : versions_.items(first)) initial.push_back(item.word);
    lifetimes_.learn(identity_, initial, calls, intervals);
    versions_.declare_tallies(lifetimes_.tallies());
    prepared_ = true;
    return first;
  }

  void step(State state, const Call& call, std::uint64_t place,
            std::vector<Outcome>& out) override {
    const CollectionOp access = accesses_[call.code];
    const std::size_t size = versions_.items(state).size();
    if (is_push(access)) {
      if (size >= capacity_) {
        out.push_back({kFalse, state});
      } else if (call.accepts(kDone)) {
        push(state, call, place, out);
      }
    } else if (access == kSize) {
      out.push_back({words().encode(size), state});
    } else if (access == kEmpty) {
      out.push_back({word_of(size == 0), state});
    } else if (size == 0) {
      out.push_back({kNull, state});
    } else {
      give(state, call, place, out);
    }
  }

  std::string describe(State state) override {
    const std::span<const Item> items = versions_.items(state);
    std::string text = "[";
    for (std::size_t i = 0; i < items.size(); ++i) {
      if (i == kItemsShown / 2 && items.size() > kItemsShown) {
        absl::StrAppend(&text, ", (", items.size() - kItemsShown, " more)");
        i = items.size() - kItemsShown / 2;
      }
      absl::StrAppend(&text, i == 0 ? "" : ", ", to_string(words().decode(items[i].word)));
    }
    return text + "]";
  }

  bool observes(const Call& call) const override {
    const CollectionOp access = accesses_[call.code];
    if (is_push(access)) return call.result == kFalse;
    // A pop that gives null may have taken a null that was pushed.
    return !is_pop(access) || (call.result == kNull && !holds_null_);
  }

  void declare(const Call& call) override {
    holds_null_ |= is_push(accesses_[call.code]) && call.first == kNull;
  }

  bool sees_threads() const override { return identity_.family == Family::kPerProducerQueue; }

  // Pops go first. So does a push whose item must leave first by the far end, or may leave last by
  // the near one.
  std::optional<std::int64_t> precedence(State state, const Call& call, const Call& due) override {
    const CollectionOp access = accesses_[call.code];
    if (sorted_ || !is_push(accesses_[due.code])) return std::nullopt;
    if (is_pop(access) && call.result != kAny) return INT64_MIN;
    if (access != accesses_[due.code]) return std::nullopt;
    const Lifetime& lifetime = lifetimes_[item_for(state, call).tag];
    const Lifetime& other = lifetimes_[item_for(state, due).tag];
    const auto leaves_by_far_end = [&](const Lifetime& each) {
      if (!is_deque(identity_.family)) return identity_.family != Family::kStack;
      return access == kPushBack ? each.by_front : each.by_back;
    };
    if (leaves_by_far_end(lifetime)) {
      const bool sure = leaves_by_far_end(other) && other.latest != Interval::kNever;
      const bool first = sure ? outlasts(other, lifetime) : lifetime.latest != Interval::kNever;
      return first ? std::optional(lifetime.latest) : std::nullopt;
    }
    const bool last = lifetime.latest > other.latest || outlasts(lifetime, other);
    return last && !leaves_by_far_end(other) ? std::optional(~lifetime.latest) : std::nullopt;
  }

  void clear() override {
    Machine::clear();
    versions_.clear();
    holds_null_ = false;
  }

  std::size_t bytes() const override {
    return Machine::bytes() + versions_.bytes() + (prepared_ ? lifetimes_.bytes() : 0);
  }

 private:
  Item item_for(State state, const Call& call) {
    const Lifetimes::Record& record = lifetimes_.of(call.first);
    if (record.tally == 0) return {call.first, record.lifetime};
    const std::uint32_t before = versions_.tally(state, record.tally);
    return {call.first, record.lifetime + std::min(before, record.pushes - 1), record.tally};
  }

  void push(State state, const Call& call, std::uint64_t place, std::vector<Outcome>& out) {
    const bool front = accesses_[call.code] == kPushFront;
    Item item = {call.first};
    if (prepared_) {
      const bool pointless = call.result == kAny && !lifetimes_.unseen_items_matter() &&
                             !lifetimes_.of(call.first).seen;
      if (pointless) return;
      item = item_for(state, call);
      if (lifetimes_[item.tag].ahead > versions_.back(state)) return;
      if (!sorted_ && is_dead_end(versions_.items(state), lifetimes_[item.tag], front)) return;
    }
    out.push_back({kDone, add(state, item, call.thread, front, place)});
  }

  bool is_dead_end(std::span<const Item> items, const Lifetime& lifetime, bool front) const {
    const std::size_t count = std::min(items.size(), kNeighbours + std::min(reach_, items.size()));
    std::size_t clashes = 0;
    for (const Item& other : front ? items.first(count) : items.last(count)) {
      clashes +=
          (front ? clash(lifetime, lifetimes_[other.tag]) : clash(lifetimes_[other.tag], lifetime))
              ? 1
              : 0;
      if (lifetimes_[other.tag].seen_on_top && lifetimes_.hides(lifetime, other.tag)) return true;
    }
    return clashes >= reach_;
  }

  State add(State state, Item item, std::int32_t thread, bool front, std::uint64_t place) {
    const std::span<const Item> items = versions_.items(state);
    if (!sorted_) return versions_.insert(state, front ? 0 : items.size(), item, front, place);
    if (sees_threads()) item.tag = static_cast<std::uint32_t>(thread);
    const std::size_t index =
        std::ranges::upper_bound(items, item, [&](Item a, Item b) { return before(a, b); }) -
        items.begin();
    return versions_.insert(state, index, item, 2 * index < items.size(), place);
  }

  bool before(Item a, Item b) const {
    if (sees_threads()) return a.tag < b.tag;
    return identity_.family == Family::kLargestFirst ? words().less(b.word, a.word)
                                                     : words().less(a.word, b.word);
  }

  // A pop or a peek, of a collection that is not empty.
  void give(State state, const Call& call, std::uint64_t place, std::vector<Outcome>& out) {
    const CollectionOp access = accesses_[call.code];
    const std::size_t size = versions_.items(state).size();
    const bool back = access == kPopBack || access == kPeekBack;
    const bool bag = identity_.family == Family::kBag;
    bool took_unseen = false;
    const auto offer = [&](std::size_t index) {
      const Word word = versions_.items(state)[index].word;
      if (!call.accepts(word)) return;
      if (is_peek(access)) return out.push_back({word, state});
      if (prepared_ && call.result == kAny) {
        const Lifetimes::Record& record = lifetimes_.of(word);
        if (record.claimed()) return;
        // In a bag, the items that nothing ever sees are all alike.
        if (bag && !record.seen && std::exchange(took_unseen, true)) return;
      }
      const bool front = sorted_ ? 2 * index < size : !back;
      out.push_back({word, versions_.erase(state, index, front, place)});
    };
    // Offers the first of each run of items that rank alike: a value, or a producer's items.
    const auto offer_heads = [&] {
      for (std::size_t index = 0; index < size;) {
        offer(index);
        const std::span<const Item> items = versions_.items(state);
        index = std::ranges::upper_bound(items, items[index],
                                         [&](Item a, Item b) { return before(a, b); }) -
                items.begin();
      }
    };

    if (bag && call.result != kAny) {
      const std::span<const Item> items = versions_.items(state);
      const auto found = std::ranges::lower_bound(items, Item{call.result},
                                                  [&](Item a, Item b) { return before(a, b); });
      if (found != items.end()) offer(found - items.begin());
    } else if (bag || sees_threads()) {
      offer_heads();
    } else if (back) {
      offer(size - 1);
    } else {
      for (std::size_t index = 0; index < std::min(size, reach_); ++index) offer(index);
    }
  }

  Identity identity_;
  std::span<const CollectionOp> accesses_;
  bool sorted_;
  std::size_t reach_;  // How many of the oldest items a pop may choose from.
  std::size_t capacity_;
  Versions versions_;
  Lifetimes lifetimes_;
  bool prepared_ = false;
  bool holds_null_ = false;
};

std::vector<Signature> signatures_of(Family family) {
  switch (family) {
    case Family::kDeque:
      return {{"push_front", 1, true},
              {"push_back", 1, true},
              {"pop_front"},
              {"pop_back"},
              {"size"},
              {"empty"}};
    case Family::kWorkStealingDeque:
      return {{"push", 1, true}, {"pop", 0, false, {"take"}}, {"steal"}, {"size"}, {"empty"}};
    case Family::kStack:
    case Family::kSmallestFirst:
    case Family::kLargestFirst:
      return {{"push", 1, true}, {"pop"}, {"peek", 0, false, {"top"}}, {"size"}, {"empty"}};
    default:
      return {{"push", 1, true, {"enqueue"}},
              {"pop", 0, false, {"dequeue"}},
              {"peek", 0, false, {"front"}},
              {"size"},
              {"empty"}};
  }
}

}  // namespace

std::span<const CollectionOp> operations_of(Family family) {
  if (family == Family::kStack) return kStackAccesses;
  if (family == Family::kDeque) return kDequeAccesses;
  if (family == Family::kWorkStealingDeque) return kWorkStealingAccesses;
  if (family == Family::kQueue || family == Family::kKQueue || is_sorted(family)) {
    return kQueueAccesses;
  }
  return {};
}

SpecificationPtr make_collection(Identity identity, Value init) {
  return std::make_shared<SpecificationOf<Collection>>(signatures_of(identity.family), identity,
                                                       std::move(init));
}

}  // namespace linsift::checker
