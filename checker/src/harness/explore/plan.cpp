// The default budgets, the default mix, and the units of exhaustive search.
#include "explore/plan.h"

#include <algorithm>
#include <array>

#include "execution/engine.h"
#include "linsift/random.h"
#include "models/specification.h"
#include "scenario/generator.h"
#include "scenario/rules.h"

namespace linsift::checker {
namespace {

using scheduler::HeapPolicy;
using scheduler::SearchKind;

constexpr std::uint64_t kDefaultExecutions = 200'000;
constexpr std::uint64_t kDefaultRaceExecutions = 25'000;
constexpr std::uint64_t kDefaultWork = 80'000'000;
constexpr std::uint64_t kDefaultExhaustiveExecutions = 2'000'000;
constexpr std::uint64_t kDefaultExhaustiveWork = 400'000'000;

// Depth-first search would only repeat itself, so a fixed scenario gets it once in each variant.
constexpr std::uint64_t kVariants = 4;
// The units of each fixed scenario that come before any generated one.
constexpr std::uint64_t kOpeningUnits = 16;
constexpr std::uint64_t kFixedUnitSize = 256;
// The first scenarios that are generated are tiny.
constexpr std::uint64_t kTinyScenarios = 48;
// No block is reused in the first ones: a use after free is then reported as that, and not by the
// wrong result that it goes on to cause.
constexpr std::uint64_t kPoisonedScenarios = 64;
// By default, one unit in so many runs under weak memory, but none of the first few scenarios.
constexpr std::uint64_t kWeakShare = 4;
constexpr std::uint64_t kConsistentScenarios = 8;
constexpr std::size_t kLongestForDepthFirst = 5;  // Parallel actions.

template <class T, std::size_t N>
T draw(const std::array<T, N>& options, Random& random) {
  return options[random.below(N)];
}

class SamplingPlan final : public Plan {
 public:
  explicit SamplingPlan(const Task& task)
      : task_(task),
        generator_(task.definition, task.options, Waiting::kMayLast),
        total_(quota_of(task).executions),
        opening_(task.fixed.size() * kOpeningUnits) {}

  bool fetch(std::uint64_t number, Unit& unit) override {
    const Shard shard = task_.options.shard;
    const std::uint64_t wanted = number * shard.count + shard.index - 1;
    for (; index_ < wanted; ++index_) planned_ += size();
    unit.executions = size();
    if (unit.executions == 0) return false;

    Random random = stream(1);
    unit.seed = random.next();
    unit.scenario =
        is_fixed() ? task_.fixed[turn() % task_.fixed.size()] : generator_.at(index_ - opening_);
    unit.admissible = is_fixed() || unit.scenario.size() > 0;
    unit.settings = task_.settings;
    if (is_fixed() && (round() < kVariants || depth_first_only())) {
      unit.settings.plain_switches = round() % 2 == 1;
      unit.settings.heap = round() % 4 < 2 ? HeapPolicy::kPoison : HeapPolicy::kReuse;
    } else if (!is_fixed() && index_ - opening_ < kPoisonedScenarios) {
      unit.settings.plain_switches = random.below(2) == 0;
      unit.settings.heap = HeapPolicy::kPoison;
    } else {
      unit.settings.plain_switches = random.below(4) == 0;
      unit.settings.heap =
          draw(std::array{HeapPolicy::kPoison, HeapPolicy::kPoison, HeapPolicy::kReuse,
                          HeapPolicy::kReuse, HeapPolicy::kReuse, HeapPolicy::kChoose},
               random);
    }
    unit.kind = kind(unit.scenario, random);
    if (is_weak()) {
      unit.settings.weak_memory = unit.settings.lenient = true;
      unit.settings.non_blocking = false;
    }
    if (!task_.guide.empty()) follow_guide(unit);
    return true;
  }

 private:
  // The first units are not, so that a bug which needs no weak memory is usually found without it.
  bool is_weak() const {
    const bool early = is_fixed() ? round() < kVariants : index_ - opening_ < kConsistentScenarios;
    return task_.options.memory == Memory::kMix && !early &&
           Random(~stream(0).next()).below(kWeakShare) == 0;
  }

  // Under the guide's heap policy, since another would give another kind of failure.
  void follow_guide(Unit& unit) const {
    unit.settings.heap = task_.settings.heap;
    unit.guided = index_ % 2 == 0;
    if (!unit.guided) return;
    unit.settings = task_.settings;
    unit.kind = SearchKind::kRandom;
  }

  Random stream(std::uint64_t which) const {
    return Random(Random(Random(task_.options.seed).next() + 2 * index_ + which).next());
  }
  bool depth_first_only() const { return task_.options.strategy == Strategy::kDfs; }

  // After the opening, fixed scenarios still get every seventh unit.
  bool is_fixed() const {
    return !task_.generates || index_ < opening_ ||
           (opening_ > 0 && index_ % 7 == 0 && !depth_first_only());
  }
  // Counts the units of fixed scenarios, which take turns; and those of one of them.
  std::uint64_t turn() const {
    return task_.generates && index_ >= opening_ ? opening_ + index_ / 7 : index_;
  }
  std::uint64_t round() const { return turn() / task_.fixed.size(); }

  std::uint64_t size() const {
    return total_ ? std::min(full_size(), *total_ - planned_) : full_size();
  }

  std::uint64_t full_size() const {
    if (!is_fixed()) {
      Random random = stream(0);
      if (index_ - opening_ < kTinyScenarios) return 24;
      return draw(std::array<std::uint64_t, 8>{32, 32, 32, 32, 64, 64, 128, 256}, random);
    }
    if (depth_first_only()) return depth_first_size();
    // A small budget must still reach every scenario and variant.
    return std::clamp<std::uint64_t>(total_.value_or(UINT64_MAX) / (2 * opening_), 1,
                                     kFixedUnitSize);
  }

  // One long search for each variant or, with no count to share out, ever longer ones.
  std::uint64_t depth_first_size() const {
    if (task_.generates && round() >= kVariants) return 1;
    if (total_) {
      const std::uint64_t shares = kVariants * task_.fixed.size() * (task_.generates ? 2 : 1);
      return round() < kVariants ? (*total_ - 1) / shares + 1 : 0;
    }
    const std::uint64_t doublings = round() / kVariants * 2;
    return doublings < 32 ? std::uint64_t{4096} << doublings : 0;
  }

  SearchKind kind(const Scenario& scenario, Random& random) const {
    const Strategy strategy = task_.options.strategy;
    if (strategy != Strategy::kMix) return static_cast<SearchKind>(static_cast<int>(strategy) - 1);
    const std::size_t parallel = scenario.size() - scenario.before.size() - scenario.after.size();
    if (is_fixed() ? round() < kVariants
                   : parallel <= kLongestForDepthFirst && random.below(4) == 0) {
      return SearchKind::kDepthFirst;
    }
    return scheduler::draw_search(random);
  }

  const Task& task_;
  Generator generator_;
  std::optional<std::uint64_t> total_;
  std::uint64_t opening_;
  std::uint64_t index_ = 0;    // Among the units of all shards.
  std::uint64_t planned_ = 0;  // The executions of the units before it.
};

// Shards and jobs split each fixed scenario, and deal out the enumerated ones whole.
class ExhaustivePlan final : public Plan {
 public:
  explicit ExhaustivePlan(const Task& task)
      : task_(task),
        alphabet_(task.generates ? alphabet_of(task.definition, task.options.seed) : Alphabet{}),
        scenarios_(task.definition, alphabet_.actions, extent_of(task.options),
                   tries_every_order(task.definition)) {}

  bool fetch(std::uint64_t number, Unit& unit) override {
    const auto shards = static_cast<std::uint32_t>(task_.options.shard.count);
    const auto shard = static_cast<std::uint32_t>(task_.options.shard.index - 1);
    const std::uint32_t split = split_of(task_.options);
    unit.settings = task_.settings;
    if (number / split < task_.fixed.size()) {
      unit.scenario = task_.fixed[number / split];
      unit.part = {static_cast<std::uint32_t>(number % split) * shards + shard, split * shards};
      unit.share = task_.generates ? 0 : 1.0 / static_cast<double>(task_.fixed.size() * split);
      unit.share_before = unit.share * static_cast<double>(number);
      return true;
    }
    for (const std::uint64_t wanted = (number - task_.fixed.size() * split) * shards + shard;
         passed_ <= wanted; ++passed_) {
      if (!scenarios_.next()) return false;
    }
    unit.scenario = scenarios_.scenario();
    unit.admissible = admissible(task_.definition, unit.scenario, Waiting::kMayLast);
    unit.part = {};
    unit.share_before = scenarios_.share();
    unit.sampled_values = alphabet_.sampled;
    return true;
  }

 private:
  const Task& task_;
  Alphabet alphabet_;
  Enumeration scenarios_;
  std::uint64_t passed_ = 0;
};

}  // namespace

Quota quota_of(const Task& task) {
  const Options& options = task.options;
  if (options.executions || options.time) return {options.executions, std::nullopt};
  if (task.exhaustive()) {
    return {kDefaultExhaustiveExecutions / task.budget_divisor,
            kDefaultExhaustiveWork / task.budget_divisor};
  }
  const bool races = scheduler::engine()->detects_races();
  return {(races ? kDefaultRaceExecutions : kDefaultExecutions) / task.budget_divisor,
          kDefaultWork / task.budget_divisor / options.shard.count};
}

scheduler::Settings settings_of(const Options& options) {
  scheduler::Settings settings;
  settings.weak_memory = options.memory == Memory::kWeak;
  settings.non_blocking = options.non_blocking;
  settings.volatile_atomic = options.volatile_atomic;
  settings.leaks = options.leaks;
  settings.early_timeouts = options.early_timeouts.count();
  settings.heap = HeapPolicy::kChoose;
  settings.spurious = !options.spurious ? 0 : options.mode == Mode::kExhaustive ? 1 : 2;
  return settings;
}

std::unique_ptr<Plan> plan_of(const Task& task) {
  if (task.exhaustive()) return std::make_unique<ExhaustivePlan>(task);
  return std::make_unique<SamplingPlan>(task);
}

Extent extent_of(const Options& options) {
  const auto threads = static_cast<std::size_t>(options.threads.value_or(2));
  const auto ops = static_cast<std::size_t>(options.ops.value_or(2));
  return {threads, ops, threads * ops};
}

bool tries_every_order(const Definition& definition) {
  if (!definition.model) return false;
  const Family family = definition.model->specification().identity().family;
  return family == Family::kSmallestFirst || family == Family::kLargestFirst;
}

std::uint32_t split_of(const Options& options) {
  return options.jobs > 1 ? static_cast<std::uint32_t>(options.jobs) * 4 : 1;
}

}  // namespace linsift::checker
