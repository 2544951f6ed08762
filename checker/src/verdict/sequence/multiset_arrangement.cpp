// Judges the values of a bag or a priority queue. What those hold does not depend on the order of
// the calls done, so each turn has two counts: the items of its call's value, and those of higher
// priority.
#include <algorithm>
#include <bit>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "sequence/arrangement.h"

namespace linsift::checker {
namespace {

class MultisetArrangement final : public Arrangement {
 public:
  MultisetArrangement(const Actions& actions, std::span<const History::Edge> links)
      : Arrangement(actions, links),
        actions_(actions),
        has_priorities_(actions.layout == Layout::kPriorities),
        ranks_(actions.all.size()),
        counts_(size()),
        tree_(actions.values.size() + 2),
        needs_(actions.values.size() + 1),
        passed_(needs_.size()) {
    absl::flat_hash_map<Word, std::int32_t> ranks;
    for (const Word value : actions.values) ranks.emplace(value, std::ssize(ranks));
    for (std::size_t call = 0; call < ranks_.size(); ++call) {
      const auto rank = ranks.find(actions.all[call].most().value);
      ranks_[call] = rank == ranks.end() ? no_rank() : rank->second;
    }
    for (const Word item : actions.initial) add(ranks[item], 1);
    for (std::int32_t rank = 0; rank < no_rank(); ++rank) {
      if (actions.unclaimed.contains(actions.values[rank])) unclaimed_.push_back(rank);
    }
    if (!has_priorities_) count_needs();
  }

  std::int32_t cell_of(std::uint32_t call) const override { return ranks_[call]; }

 private:
  struct Counts {
    std::int32_t equal = 0;
    std::int32_t higher = 0;
  };

  // Of the values that are never pushed.
  std::int32_t no_rank() const { return static_cast<std::int32_t>(actions_.values.size()); }
  bool is_certain(std::uint32_t call) const {
    return effect(call).kind != Effect::Kind::kNone && !actions_.all[call].alternative;
  }
  bool takes_any(std::uint32_t call) const {
    return effect(call).reads() && effect(call).value == kAny;
  }

  void enter(std::uint32_t call) override {
    if (effect(call).kind == Effect::Kind::kNone) return;
    if (takes_any(call)) ranks_[call] = has_priorities_ ? first_held() : least_needed();
    if (is_certain(call)) ++passed_[ranks_[call]];
    counts_[turn_of(call)] = {held(ranks_[call]), held_below(ranks_[call])};
    add(ranks_[call], effect(call).growth());
    attach(call);
  }

  void leave(std::uint32_t call) override {
    if (is_certain(call)) --passed_[ranks_[call]];
    add(ranks_[call], -effect(call).growth());
  }

  void swap_judged(std::uint32_t turn) override {
    const std::uint32_t a = at(turn);
    const std::uint32_t b = at(turn + 1);
    const auto pass = [&](std::uint32_t call, std::uint32_t other, std::int32_t growth) {
      Counts& counts = counts_[turn_of(call)];
      if (ranks_[other] <= ranks_[call])
        (ranks_[other] == ranks_[call] ? counts.equal : counts.higher) += growth;
    };
    pass(a, b, effect(b).growth());
    pass(b, a, -effect(a).growth());
    std::swap(counts_[turn], counts_[turn + 1]);
    transpose(turn);
    attach(a);
    attach(b);
  }

  void detach(std::uint32_t /*call*/) override {}
  void attach(std::uint32_t call) override {
    const Counts counts = counts_[turn_of(call)];
    set_wrong_value(call,
                    effect(call).reads() &&
                        (counts.equal <= 0 || (has_priorities_ && counts.higher > 0) ||
                         (takes_any(call) && !actions_.unclaimed.contains(item_taken_by(call)))));
  }

  Word item_taken_by(std::uint32_t pop) const override {
    return ranks_[pop] == no_rank() ? kNull : actions_.values[ranks_[pop]];
  }

  std::int32_t first_held() const {
    std::size_t rank = 0;
    for (std::size_t stride = std::bit_floor(tree_.size()); stride > 0; stride /= 2) {
      if (rank + stride < tree_.size() - 1 && tree_[rank + stride] <= 0) rank += stride;
    }
    return static_cast<std::int32_t>(rank);
  }

  // A guess, which varies, at an item of a bag that no later pop will miss.
  std::int32_t least_needed() {
    std::pair<std::int32_t, std::int32_t> best = {INT32_MIN, no_rank()};  // A surplus and a rank.
    const std::uint64_t start = mix(++draws_) >> 1;
    for (std::size_t i = 0; i < unclaimed_.size() && best.first <= 0; ++i) {
      const std::int32_t rank = unclaimed_[(start + i) % unclaimed_.size()];
      if (held(rank) <= 0) continue;
      const std::vector<std::int32_t>& needs = needs_[rank];
      const std::size_t left = needs.size() - std::min<std::size_t>(needs.size(), passed_[rank]);
      const std::int32_t surplus = held(rank) - (left == 0 ? 0 : needs[left - 1]);
      if (surplus > best.first) best = {surplus, rank};
    }
    return best.second;
  }

  void count_needs() {
    for (std::uint32_t turn = size(); turn-- > 0;) {
      if (!is_certain(at(turn))) continue;
      std::vector<std::int32_t>& needs = needs_[ranks_[at(turn)]];
      const Effect& next = effect(at(turn));
      needs.push_back(
          std::max((needs.empty() ? 0 : needs.back()) - next.growth(), next.reads() ? 1 : 0));
    }
  }

  // The items at the horizon, by rank, are in a Fenwick tree.
  void add(std::int32_t rank, std::int32_t count) {
    for (std::size_t i = rank + 1; i < tree_.size(); i += i & -i) tree_[i] += count;
  }
  std::int32_t held_below(std::int32_t rank) const {
    std::int32_t sum = 0;
    for (std::size_t i = rank; i > 0; i &= i - 1) sum += tree_[i];
    return sum;
  }
  std::int32_t held(std::int32_t rank) const { return held_below(rank + 1) - held_below(rank); }

  const Actions& actions_;
  bool has_priorities_;
  std::vector<std::int32_t> ranks_;  // By call: the place of its value in Actions::values.
  std::vector<Counts> counts_;       // By turn, before it.
  std::vector<std::int32_t> tree_;
  std::vector<std::int32_t> unclaimed_;  // Ranks.
  // By rank: how many items its last one, two... calls need to start with, in the first order,
  std::vector<std::vector<std::int32_t>> needs_;
  std::vector<std::uint32_t> passed_;  // and how many of those calls are before the horizon.
  std::uint64_t draws_ = 0;
};

}  // namespace

std::unique_ptr<Arrangement> arrange_multiset(const Actions& actions,
                                              std::span<const History::Edge> links) {
  return std::make_unique<MultisetArrangement>(actions, links);
}

}  // namespace linsift::checker
