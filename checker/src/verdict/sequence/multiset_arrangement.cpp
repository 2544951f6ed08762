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
        taken_(actions.values.size() + 1) {
    absl::flat_hash_map<Word, std::int32_t> ranks;
    for (const Word value : actions.values) ranks.emplace(value, std::ssize(ranks));
    for (std::size_t call = 0; call < ranks_.size(); ++call) {
      const auto rank = ranks.find(actions.all[call].most().value);
      ranks_[call] = rank == ranks.end() ? no_rank() : rank->second;
    }
    std::vector<std::int32_t> initial;
    for (const Word item : actions.initial) add(initial.emplace_back(ranks[item]), 1);
    if (!has_priorities_) find_leftovers(initial);
  }

  std::int32_t cell_of(std::uint32_t call) const override { return ranks_[call]; }

 private:
  struct Counts {
    std::int32_t equal = 0;
    std::int32_t higher = 0;
  };
  // An item that no pop with a known result seems to need.
  struct Leftover {
    std::uint32_t turn = 0;  // Of its push, in the first order.
    std::int32_t rank = 0;
    std::int32_t number = 0;  // Among those of its value.
  };

  // Of the values that are never pushed.
  std::int32_t no_rank() const { return static_cast<std::int32_t>(actions_.values.size()); }
  bool takes_any(std::uint32_t call) const {
    return effect(call).reads() && effect(call).value == kAny;
  }

  void enter(std::uint32_t call) override {
    if (effect(call).kind == Effect::Kind::kNone) return;
    if (takes_any(call)) ++taken_[ranks_[call] = choose_item()];
    counts_[turn_of(call)] = {held(ranks_[call]), held_below(ranks_[call])};
    add(ranks_[call], effect(call).growth());
    attach(call);
  }

  void leave(std::uint32_t call) override {
    if (takes_any(call)) --taken_[ranks_[call]];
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

  // For a pop with no known result, at the horizon. In a bag that is a guess, which varies.
  std::int32_t choose_item() {
    std::int32_t chosen = no_rank();
    for (const Leftover& each : leftovers_) {
      if (each.turn >= horizon()) break;
      if (each.number < taken_[each.rank] || held(each.rank) <= 0) continue;
      chosen = each.rank;
      if (mix(++draws_) % 4 != 0) return chosen;
    }
    if (chosen != no_rank()) return chosen;
    const auto first_held_after = [&](std::int32_t count) {
      std::size_t rank = 0;
      for (std::size_t stride = std::bit_floor(tree_.size()); stride > 0; stride /= 2) {
        if (rank + stride < tree_.size() - 1 && tree_[rank + stride] <= count)
          count -= tree_[rank += stride];
      }
      return static_cast<std::int32_t>(rank);
    };
    const std::int32_t all = held_below(no_rank());
    return first_held_after(
        has_priorities_ || all <= 0 ? 0 : static_cast<std::int32_t>(mix(++draws_) % all));
  }

  // Going back from the end, a push is needed if a later pop of its value is still without one.
  void find_leftovers(std::span<const std::int32_t> initial) {
    std::vector<std::int32_t> surplus(no_rank() + 1);
    for (const std::int32_t rank : initial) ++surplus[rank];
    for (std::uint32_t call = 0; call < ranks_.size(); ++call)
      surplus[ranks_[call]] += effect(call).growth();
    std::vector<std::int32_t> needed(no_rank() + 1);
    const auto pass = [&](std::uint32_t turn, std::int32_t rank, std::int32_t growth) {
      if (growth < 0 || needed[rank] > 0) {
        needed[rank] -= growth;
      } else if (growth > 0 && surplus[rank] > 0) {
        leftovers_.push_back({turn, rank, --surplus[rank]});
      }
    };
    for (std::uint32_t turn = size(); turn-- > 0;)
      pass(turn, ranks_[at(turn)], effect(at(turn)).growth());
    for (const std::int32_t rank : initial) pass(0, rank, 1);
    std::ranges::reverse(leftovers_);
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
  std::vector<Leftover> leftovers_;  // By turn.
  std::vector<std::int32_t> taken_;  // By rank: by pops with no known result.
  std::uint64_t draws_ = 0;
};

}  // namespace

std::unique_ptr<Arrangement> arrange_multiset(const Actions& actions,
                                              std::span<const History::Edge> links) {
  return std::make_unique<MultisetArrangement>(actions, links);
}

}  // namespace linsift::checker
