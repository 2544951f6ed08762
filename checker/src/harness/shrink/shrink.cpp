// Passes of edits, cheapest first, repeated until none of them leads to a failure.
#include "shrink/shrink.h"

#include <algorithm>
#include <array>
#include <bit>
#include <string>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "linsift/random.h"
#include "scenario/enumeration.h"

namespace linsift::checker {
namespace {

constexpr std::size_t kBatch = 32;
constexpr std::size_t kMaxForPairs = 16;  // Actions, for the passes that are quadratic.
constexpr std::size_t kMaxUnrelated = 1500;
constexpr std::size_t kTinyActions = 4;
// A part longer than this is mostly there to reach a threshold, and every try is slow. So it is cut
// only into a few pieces, and action by action only at its end.
constexpr std::size_t kLongPart = 48;
constexpr std::size_t kPiecesOfALongPart = 4;

// A scenario as the numbers of the actions of another: before, the columns, after.
using Layout = std::vector<std::vector<std::uint32_t>>;

Layout without(Layout layout, std::size_t first, std::size_t count) {
  for (auto& part : layout) {
    std::erase_if(part, [&](std::size_t number) { return number - first < count; });
  }
  return layout;
}

class Shrinker {
 public:
  Shrinker(const Definition& definition, Scenario scenario, Waiting waiting, Trials& trials)
      : definition_(definition), waiting_(waiting), trials_(trials) {
    adopt(std::move(scenario));
    original_ = actions_;
  }

  Scenario run() {
    constexpr std::array kPasses = {&Shrinker::try_tiny_unrelated,
                                    &Shrinker::trim_beside_long_before,
                                    &Shrinker::remove_evenly,
                                    &Shrinker::remove_chunks,
                                    &Shrinker::move_out,
                                    &Shrinker::remove_pairs,
                                    &Shrinker::merge_threads,
                                    &Shrinker::simplify,
                                    &Shrinker::simplify_together,
                                    &Shrinker::remove_and_move,
                                    &Shrinker::try_smaller_unrelated,
                                    &Shrinker::try_shuffles};
    for (std::size_t pass = 0; pass < kPasses.size() && !trials_.spent();) {
      (this->*kPasses[pass])();
      flush();
      pass = found_ ? 0 : pass + 1;
      if (found_) adopt(*std::exchange(found_, std::nullopt));
    }
    return std::move(best_);
  }

 private:
  void adopt(Scenario scenario) {
    best_ = std::move(scenario);
    actions_.clear();
    layout_.assign(best_.columns.size() + 2, {});
    best_.for_each([&](const Action& action, int thread) {
      const bool after = thread == 0 && actions_.size() >= best_.before.size();
      (after ? layout_.back() : layout_[thread])
          .push_back(static_cast<std::uint32_t>(actions_.size()));
      actions_.push_back(action);
    });
  }

  // Once it is true, a pass can stop offering.
  bool done() const { return found_ || trials_.spent(); }

  void flush() {
    if (!batch_.empty() && !done()) {
      const std::optional<std::size_t> failing = trials_.first_failing(batch_);
      if (failing) found_ = batch_[*failing].scenario;
      for (std::size_t i = 0; i < failing.value_or(batch_.size()); ++i) {
        passed_.insert(to_text(definition_, batch_[i].scenario));
      }
    }
    batch_.clear();
  }

  void offer(Candidate candidate) {
    if (done() || candidate.scenario == best_) return;
    const auto same = [&](const Candidate& other) { return other.scenario == candidate.scenario; };
    if (std::ranges::any_of(batch_, same) ||
        passed_.contains(to_text(definition_, candidate.scenario)) ||
        !admissible(definition_, candidate.scenario, waiting_)) {
      return;
    }
    batch_.push_back(std::move(candidate));
    if (batch_.size() == kBatch || actions_.size() > 4 * kLongPart) flush();
  }

  static Candidate candidate_of(const Layout& layout, const std::vector<Action>& actions) {
    Candidate candidate;
    const auto fill = [&](const std::vector<std::uint32_t>& numbers, Actions& part) {
      for (const std::uint32_t number : numbers) part.push_back(actions[number]);
      candidate.origins.insert(candidate.origins.end(), numbers.begin(), numbers.end());
    };
    fill(layout.front(), candidate.scenario.before);
    for (std::size_t i = 1; i + 1 < layout.size(); ++i) {
      if (!layout[i].empty()) fill(layout[i], candidate.scenario.columns.emplace_back());
    }
    fill(layout.back(), candidate.scenario.after);
    return candidate;
  }

  void offer(const Layout& layout, const std::vector<Action>& actions) {
    if (done()) return;
    Candidate candidate = candidate_of(layout, actions);
    if (!candidate.origins.empty()) offer(std::move(candidate));
  }
  void offer(const Layout& layout) { offer(layout, actions_); }

  // What the rest has to spare goes first, so that it does not wait for the slow tries each time.
  void trim_beside_long_before() {
    if (layout_.front().size() <= kLongPart) return;
    for (std::size_t pieces = 1; pieces <= 2 * kLongPart; pieces *= 2) {
      for (std::size_t part = layout_.size() - 1; part > 0; --part)
        remove_pieces(layout_[part], pieces);
    }
    move_out();
    // The threshold may count only one kind of operation.
    for (std::uint32_t operation = 0; operation < definition_.operations.size(); ++operation) {
      Layout layout = layout_;
      std::erase_if(layout.front(),
                    [&](std::uint32_t number) { return actions_[number].operation == operation; });
      offer(layout);
      // With the items left in, the fault may now show at the other end.
      const auto one =
          std::ranges::find(actions_, operation, &Action::operation) - actions_.begin();
      if (layout.front() == layout_.front()) continue;
      for (std::size_t column = 1; column + 1 < layout.size(); ++column) {
        Layout other = layout;
        other[column] = {static_cast<std::uint32_t>(one)};
        offer(other);
      }
    }
  }

  // A long before part fills and drains the container, and to cut it evenly keeps what it leaves
  // there: the first few actions of each operation go.
  void remove_evenly() {
    const std::vector<std::uint32_t>& before = layout_.front();
    if (before.size() <= kMaxForPairs / 2) return;
    for (std::size_t count = std::bit_floor(before.size() / 2); count > 1; count /= 2) {
      Layout layout = layout_;
      std::vector<std::size_t> seen(definition_.operations.size());
      std::erase_if(layout.front(), [&](std::uint32_t number) {
        return seen[actions_[number].operation]++ < count;
      });
      offer(layout);
    }
  }

  // Whole parts, then halves of them and so on down to single actions. Later actions go first:
  // what came after the fault cannot have caused it.
  void remove_chunks() {
    for (std::size_t pieces = 1; pieces < 2 * actions_.size(); pieces *= 2) {
      for (auto part = layout_.rbegin(); part != layout_.rend(); ++part)
        remove_pieces(*part, pieces);
    }
  }

  void remove_pieces(const std::vector<std::uint32_t>& part, std::size_t pieces) {
    if (pieces >= 2 * part.size()) return;
    const std::size_t chunk = (part.size() + pieces - 1) / pieces;
    std::size_t left = part.size() <= kLongPart || pieces <= kPiecesOfALongPart ? pieces : 1;
    for (std::size_t end = part.size(); end > 0 && left-- > 0 && !done();
         end -= std::min(end, chunk)) {
      const std::size_t count = std::min(end, chunk);
      offer(without(layout_, part[end - count], count));
    }
  }

  // Whether the action is in the midst of a long part.
  bool is_buried(std::size_t number) const {
    return std::ranges::any_of(layout_, [&](const std::vector<std::uint32_t>& part) {
      return part.size() > kLongPart && number >= part.front() &&
             number + kTinyActions < part.back();
    });
  }

  void move_out() {
    for (std::size_t column = 1; column + 1 < layout_.size(); ++column) {
      for (std::size_t count = layout_[column].size(); count > 0; count /= 2) {
        Layout early = layout_;
        auto& head = early[column];
        early.front().insert(early.front().end(), head.begin(), head.begin() + count);
        head.erase(head.begin(), head.begin() + count);
        offer(early);
        Layout late = layout_;
        auto& tail = late[column];
        late.back().insert(late.back().begin(), tail.end() - count, tail.end());
        tail.resize(tail.size() - count);
        offer(late);
      }
    }
  }

  // A push and the pop that undoes it can often go only together.
  void remove_pairs() {
    const std::size_t reach = actions_.size() <= kMaxForPairs ? kMaxForPairs : 1;
    for (std::size_t a = 0; a < actions_.size() && !done(); ++a) {
      for (std::size_t b = a + 1; b < actions_.size() && b <= a + reach && !is_buried(a); ++b) {
        offer(without(without(layout_, a, 1), b, 1));
      }
    }
  }

  void merge_threads() {
    for (std::size_t to = 1; to + 1 < layout_.size(); ++to) {
      for (std::size_t from = 1; from + 1 < layout_.size(); ++from) {
        if (from == to) continue;
        Layout merged = layout_;
        merged[to].insert(merged[to].end(), merged[from].begin(), merged[from].end());
        merged[from].clear();
        offer(merged);
      }
    }
  }

  template <class Visit>
  void for_each_simpler(Visit visit) {
    std::size_t number = 0;
    best_.for_each([&](const Action& action, int /*thread*/) {
      for (std::size_t position = 0; position < action.args.size() && !done() && !is_buried(number);
           ++position) {
        for (const Value& value : simpler_arguments(definition_, best_, action, position)) {
          visit(number, position, value);
        }
      }
      ++number;
    });
  }

  // All the unique values at once, as 1, 2, 3 and so on; then one argument at a time.
  void simplify() {
    std::vector<Action> renumbered = actions_;
    std::int64_t last = 0;
    for (Action& action : renumbered) {
      for (std::size_t position = 0; position < action.args.size(); ++position) {
        if (is_unique(action, position)) action.args[position] = ++last;
      }
    }
    offer(layout_, renumbered);
    for_each_simpler([&](std::size_t number, std::size_t position, const Value& value) {
      std::vector<Action> simpler = actions_;
      simpler[number].args[position] = value;
      offer(layout_, simpler);
    });
  }

  // A key that several actions share has to change in all of them.
  void simplify_together() {
    for_each_simpler([&](std::size_t number, std::size_t position, const Value& value) {
      if (is_unique(actions_[number], position)) return;
      std::vector<Action> simpler = actions_;
      for (Action& action : simpler) {
        if (position >= action.args.size() || is_unique(action, position) ||
            action.args[position] != actions_[number].args[position]) {
          continue;
        }
        const auto allowed = simpler_arguments(definition_, best_, action, position);
        if (std::ranges::find(allowed, value) != allowed.end()) action.args[position] = value;
      }
      offer(layout_, simpler);
    });
  }

  // Removes one action and gives another to a different thread, which can then do the work of both.
  void remove_and_move() {
    if (actions_.size() > kMaxForPairs / 2) return;
    for (std::uint32_t moved = 0; moved < actions_.size(); ++moved) {
      for (std::size_t part = 0; part < layout_.size(); ++part) {
        for (const bool first : {false, true}) {
          Layout layout = without(layout_, moved, 1);
          layout[part].insert(first ? layout[part].begin() : layout[part].end(), moved);
          for (std::size_t removed = 0; removed < actions_.size(); ++removed) {
            if (removed != moved) offer(without(layout, removed, 1));
          }
        }
      }
    }
  }

  // All of these together cost less than a few edits of a long scenario.
  void try_tiny_unrelated() {
    if (actions_.size() > kMaxForPairs && !std::exchange(tried_tiny_, true)) {
      try_unrelated(kTinyActions, kMaxUnrelated / 6);
    }
  }

  void try_smaller_unrelated() {
    if (actions_.size() >= 2 && actions_.size() <= kMaxForPairs / 2) {
      try_unrelated(actions_.size() - 1, kMaxUnrelated);
    }
  }

  // Too long to try all that is smaller, and stuck: a few actions go, and others move at random.
  void try_shuffles() {
    if (actions_.size() <= kMaxForPairs / 2 || actions_.size() > kMaxForPairs) return;
    Random random(actions_.size());
    for (std::size_t count = 0; count < kMaxUnrelated && !done(); ++count) {
      Layout layout = layout_;
      for (auto moves = 1 + random.below(4); moves > 0; --moves) {
        const auto moved = static_cast<std::uint32_t>(random.below(actions_.size()));
        layout = without(layout, moved, 1);
        auto& part = layout[random.below(layout.size())];
        part.insert(part.begin() + random.below(part.size() + 1), moved);
      }
      for (auto cuts = 1 + random.below(5); cuts > 0; --cuts) {
        layout = without(layout, random.below(actions_.size()), 1);
      }
      offer(Candidate{candidate_of(layout, actions_).scenario, {}});
    }
  }

  // One fault often shows in unrelated scenarios, of which no edit leads from one to the other.
  void try_unrelated(std::size_t total, std::size_t most) {
    // The actions that are left and, for each other operation, one that was there at first.
    std::vector<Action> alphabet;
    const auto add = [&](Action action) {
      for (std::size_t position = 0; position < action.args.size(); ++position) {
        if (is_unique(action, position)) action.args[position] = {};
      }
      if (std::ranges::find(alphabet, action) == alphabet.end()) alphabet.push_back(action);
    };
    std::ranges::for_each(actions_, add);
    for (const Action& action : original_) {
      if (std::ranges::count(alphabet, action.operation, &Action::operation) == 0) add(action);
    }
    const std::size_t threads = std::max<std::size_t>(best_.columns.size(), 1);
    Enumeration unrelated(definition_, alphabet, {threads, total, total}, false);
    for (std::size_t count = 0; count < most && !done() && unrelated.next(); ++count) {
      offer(Candidate{unrelated.scenario(), {}});
    }
  }

  bool is_unique(const Action& action, std::size_t position) const {
    return definition_.operations[action.operation].domains[position] == nullptr;
  }

  const Definition& definition_;
  Waiting waiting_;
  Trials& trials_;

  Scenario best_;
  std::vector<Action> actions_;  // Of best_, by number.
  Layout layout_;                // Of best_.
  std::vector<Action> original_;
  bool tried_tiny_ = false;

  std::vector<Candidate> batch_;
  std::optional<Scenario> found_;
  absl::flat_hash_set<std::string> passed_;
};

}  // namespace

Scenario shrink_scenario(const Definition& definition, Scenario scenario, Waiting waiting,
                         Trials& trials) {
  return Shrinker(definition, std::move(scenario), waiting, trials).run();
}

}  // namespace linsift::checker
