// The default budgets, and the units of exhaustive search.
#include "explore/plan.h"

#include <algorithm>
#include <climits>

#include "execution/engine.h"
#include "explore/sampling_plan.h"
#include "models/specification.h"
#include "scenario/rules.h"

namespace linsift::checker {
namespace {

using scheduler::HeapPolicy;

constexpr std::uint64_t kDefaultExecutions = 200'000;
constexpr std::uint64_t kDefaultRaceExecutions = 25'000;
constexpr std::uint64_t kDefaultWork = 160'000'000;
constexpr std::uint64_t kDefaultExhaustiveExecutions = 2'000'000;
constexpr std::uint64_t kDefaultExhaustiveWork = 400'000'000;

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
  return sampling_plan(task, quota_of(task));
}

Extent extent_of(const Options& options) {
  const auto threads = static_cast<std::size_t>(options.threads.value_or(2));
  const auto ops = static_cast<std::size_t>(options.ops.value_or(2));
  return {threads, ops,
          std::min<std::size_t>(threads * ops, options.max_operations.value_or(INT_MAX))};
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
