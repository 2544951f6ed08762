// A sweep over calls and returns. A call adds the configurations in which it is done, and its
// return drops those in which it is not.
#include "sequence/relaxation.h"

#include <algorithm>
#include <array>
#include <bit>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/container/inlined_vector.h"

namespace linsift::checker {
namespace {

// The boundaries between cells. An arc is a value that the cell between two of them may hold.
class CellGraph {
 public:
  using Node = std::uint32_t;
  struct Arc {
    Word value;
    Node to;
  };

  Node add_node() {
    arcs_.emplace_back();
    return static_cast<Node>(arcs_.size() - 1);
  }
  void connect(Node front, Word value, Node back) {
    arcs_[front][1].push_back({value, back});
    arcs_[back][0].push_back({value, front});
    ++count_;
  }
  std::span<const Arc> inward_from(Node node, bool at_front) const { return arcs_[node][at_front]; }
  std::size_t bytes() const { return budgeted_bytes(arcs_) + 4 * count_ * sizeof(Arc); }

 private:
  std::vector<std::array<absl::InlinedVector<Arc, 1>, 2>> arcs_;  // To the front, and to the back.
  std::size_t count_ = 0;
};

class Sweep {
 public:
  Sweep(const Actions& actions, std::span<const History::Edge> links, Detail detail, Budget& budget)
      : actions_(actions), follows_values_(detail == Detail::kValues), budget_(budget) {
    for (const History::Edge& link : links) predecessors_[link.after].push_back(link.before);
  }

  std::optional<std::uint32_t> run(std::int64_t from, std::int64_t to) {
    to_ = to;
    // The calls that were over before the stretch only tell where the ends are.
    const auto is_over = [&](const Action& each) {
      return each.interval.ret < from && !each.alternative;
    };
    Ends ends = {0, static_cast<std::int32_t>(actions_.initial.size())};
    std::optional<std::int64_t> last_over;
    for (const Action& action : actions_.all) {
      if (!is_over(action)) continue;
      ends = action.effect.after(ends);
      last_over = std::max(last_over.value_or(INT64_MIN), action.interval.ret);
    }
    std::vector<std::tuple<std::int64_t, bool, std::int64_t, std::uint32_t>> events;
    for (std::uint32_t i = 0; i < actions_.all.size(); ++i) {
      const Action& action = actions_.all[i];
      const Interval& interval = action.interval;
      const bool is_idle =
          action.most().growth() == 0 && (interval.call <= last_over || action.effect == Effect());
      if (is_over(action) || is_idle || interval.call > to) continue;
      if (action.most().reads()) values_read_.insert(action.most().value);
      events.emplace_back(interval.call, false, interval.ret, i);
      // Until the first state is set, nothing may return.
      if (returns(action))
        events.emplace_back(std::max(interval.ret, last_over.value_or(INT64_MIN)), true, 0, i);
    }
    std::ranges::sort(events);

    configurations_.emplace_back().ends = {0, ends.size()};
    bool started = false;
    for (const auto& [time, is_return, ret, position] : events) {
      if (!started && (is_return || time > last_over)) {
        started = true;
        if (!start(last_over.has_value())) return std::nullopt;
      }
      if (!is_return) {
        if (!open(position)) return std::nullopt;
      } else if (!close_under_new_calls(true)) {
        return std::nullopt;
      } else if (!require(position)) {
        return position;
      }
    }
    return std::nullopt;
  }

 private:
  using Node = CellGraph::Node;
  using Nodes = absl::InlinedVector<Node, 4>;
  static constexpr std::size_t kSlots = 64;

  struct Configuration {
    std::uint64_t done = 0;  // A bit for the slot of each open call.
    Ends ends;
    std::array<Nodes, 2> nodes = {};  // At the back, and at the front.
    std::array<std::optional<Node>, 2> pushed =
        {};  // Of those, where the pushes that lead here end.
  };
  struct Slot {
    std::uint32_t position = 0;
    std::uint64_t waits_for = 0;
  };

  // Calls that overlap the past may or may not be done when it ends, with any results.
  bool start(bool has_past) {
    if (has_past && !close_under_new_calls(false)) return false;
    std::erase_if(configurations_, [](const Configuration& each) { return each.ends.size() < 0; });
    if (configurations_.empty()) return true;
    Ends all = configurations_[0].ends;
    for (const Configuration& each : configurations_) {
      all = {std::min(all.front, each.ends.front), std::max(all.back, each.ends.back)};
    }
    graph_.add_node();
    for (Node node = 0; node < static_cast<Node>(all.size()); ++node) {
      graph_.connect(node, has_past ? kAny : actions_.initial[node], graph_.add_node());
    }
    for (Configuration& each : configurations_) {
      each.nodes = {Nodes{static_cast<Node>(each.ends.back - all.front)},
                    Nodes{static_cast<Node>(each.ends.front - all.front)}};
    }
    return true;
  }

  bool returns(const Action& action) const {
    return action.interval.required && action.interval.ret <= to_;
  }

  // Calls that outlast the stretch, and that nothing in it tells apart, are used in the order of
  // their calls.
  bool are_alike(const Action& a, const Action& b) const {
    if (returns(a) || returns(b) || (a.alternative && a.interval.required) ||
        (b.alternative && b.interval.required))
      return false;
    Effect effect = a.most();
    if (!follows_values_) effect.at_front = b.most().at_front;
    if (!follows_values_ ||
        (!values_read_.contains(effect.value) && !values_read_.contains(b.most().value))) {
      effect.value = b.most().value;
    }
    return effect == b.most();
  }

  bool open(std::uint32_t position) {
    const std::size_t free = std::countr_one(open_);
    if (free == kSlots) return false;
    const Action& action = actions_.all[position];
    const auto linked = returns(action) ? predecessors_.find(position) : predecessors_.end();
    slots_[free] = {position};
    for (std::uint64_t bits = open_; bits != 0; bits &= bits - 1) {
      const std::uint32_t other = slots_[std::countr_zero(bits)].position;
      if (are_alike(actions_.all[other], action) ||
          (linked != predecessors_.end() && returns(actions_.all[other]) &&
           std::ranges::count(linked->second, other) > 0)) {
        slots_[free].waits_for |= bits & -bits;
      }
    }
    open_ |= std::uint64_t{1} << free;
    new_calls_ |= std::uint64_t{1} << free;
    return true;
  }

  // Whether any configuration is left.
  bool require(std::uint32_t position) {
    std::size_t slot = 0;
    while ((open_ >> slot & 1) == 0 || slots_[slot].position != position) ++slot;
    const std::uint64_t bit = std::uint64_t{1} << slot;
    std::erase_if(configurations_,
                  [&](const Configuration& each) { return (each.done & bit) == 0; });
    for (Configuration& each : configurations_) each.done &= ~bit;
    for (Slot& each : slots_) each.waits_for &= ~bit;
    open_ &= ~bit;
    return !configurations_.empty();
  }

  // Goes by the number of calls done, so that a configuration has all its nodes before any move
  // from it. False if the budget is spent.
  bool close_under_new_calls(bool checked) {
    if (new_calls_ == 0) return true;
    const std::size_t old = configurations_.size();
    for (std::size_t i = 0; i < old; ++i)
      by_count_[std::popcount(configurations_[i].done)].push_back(i);
    for (std::size_t count = 0; count <= kSlots; ++count) {
      if (by_count_[count].empty()) continue;
      index_.clear();
      for (const std::size_t i : by_count_[count]) {
        if (i >= old) tidy(configurations_[i]);
        const std::uint64_t done = configurations_[i].done;
        for (std::uint64_t bits = (i < old ? new_calls_ : open_) & ~done; bits != 0;
             bits &= bits - 1) {
          const Slot& slot = slots_[std::countr_zero(bits)];
          if ((slot.waits_for & ~done) != 0) continue;
          const Action& action = actions_.all[slot.position];
          if (action.interval.required) step(i, bits & -bits, action.effect, checked);
          if (action.alternative) step(i, bits & -bits, *action.alternative, checked);
        }
        if (budget_.steps < next_check_) continue;
        next_check_ = budget_.steps + 1024;
        if (!budget_.allows(graph_.bytes() + 2 * budgeted_bytes(configurations_))) return false;
      }
      by_count_[count].clear();
    }
    new_calls_ = 0;
    return true;
  }

  void tidy(Configuration& configuration) {
    if (configuration.ends.size() == 0 && !configuration.nodes[0].empty() && follows_values_) {
      configuration.nodes.fill({graph_.add_node()});
    }
    for (Nodes& nodes : configuration.nodes) {
      std::ranges::sort(nodes);
      nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
    }
  }

  void step(std::size_t from, std::uint64_t bit, const Effect& effect, bool checked) {
    ++budget_.steps;
    if (checked && !effect.allows(configurations_[from].ends)) return;
    const bool follows_values = checked && follows_values_;
    if (follows_values && effect.reads() && !read(configurations_[from], effect)) return;

    const std::uint64_t done = configurations_[from].done | bit;
    Ends ends = effect.after(configurations_[from].ends);
    if (!follows_values_) ends = {0, ends.size()};
    const auto [entry, is_new] =
        index_.try_emplace(std::tuple(done, ends.front, ends.back), configurations_.size());
    if (is_new) {
      by_count_[std::popcount(done)].push_back(configurations_.size());
      configurations_.emplace_back().done = done;
      configurations_.back().ends = ends;
    }
    if (!follows_values) return;
    const Configuration& before = configurations_[from];
    Configuration& after = configurations_[entry->second];
    for (const bool end : {false, true}) {
      const bool here = end == effect.at_front;
      const Nodes& nodes = here && effect.reads() ? read_ : before.nodes[end];
      budget_.steps += nodes.size() / 2;
      if (!here || effect.kind != Effect::Kind::kPush) {
        after.nodes[end].insert(after.nodes[end].end(), nodes.begin(), nodes.end());
        continue;
      }
      if (!after.pushed[end])
        after.nodes[end].push_back(after.pushed[end].emplace(graph_.add_node()));
      const Node outer = after.pushed[end].value_or(0);
      for (const Node node : nodes)
        graph_.connect(end ? outer : node, effect.value, end ? node : outer);
    }
  }

  // Sets read_ to where the end may be after a pop or a peek, and says whether it may be anywhere.
  bool read(const Configuration& configuration, const Effect& effect) {
    read_.clear();
    for (const Node node : configuration.nodes[effect.at_front]) {
      const std::span<const CellGraph::Arc> arcs = graph_.inward_from(node, effect.at_front);
      budget_.steps += arcs.size() / 8;
      for (const CellGraph::Arc& arc : arcs) {
        if (arc.value != effect.value && arc.value != kAny && effect.value != kAny) continue;
        read_.push_back(effect.kind == Effect::Kind::kPop ? arc.to : node);
      }
    }
    return !read_.empty();
  }

  const Actions& actions_;
  bool follows_values_;
  Budget& budget_;
  std::int64_t to_ = 0;
  std::uint64_t next_check_ = 0;
  absl::flat_hash_map<std::uint32_t, absl::InlinedVector<std::uint32_t, 2>> predecessors_;
  absl::flat_hash_set<Word> values_read_;

  std::array<Slot, kSlots> slots_;
  std::uint64_t open_ = 0;
  std::uint64_t new_calls_ = 0;  // The open calls that no configuration has tried yet.
  CellGraph graph_;
  std::vector<Configuration> configurations_;

  std::array<std::vector<std::size_t>, kSlots + 1> by_count_;
  absl::flat_hash_map<std::tuple<std::uint64_t, std::int32_t, std::int32_t>, std::size_t> index_;
  Nodes read_;
};

}  // namespace

std::optional<std::uint32_t> refute_between(const Actions& actions,
                                            std::span<const History::Edge> links, std::int64_t from,
                                            std::int64_t to, Detail detail, Budget& budget) {
  return Sweep(actions, links, detail, budget).run(from, to);
}

}  // namespace linsift::checker
