#include "stress/stress.h"

#include <algorithm>
#include <chrono>
#include <stdexcept>
#include <string>
#include <utility>

#include "campaign/policy.h"
#include "latch/latch_driver.h"
#include "linsift/random.h"
#include "scenario/generator.h"
#include "scenario/rules.h"
#include "scenario/saved.h"
#include "stress/driver.h"
#include "stress/shrinking.h"
#include "workers/interrupt.h"

namespace linsift::checker {
namespace {

constexpr std::uint64_t kRoundsPerUnit = 100;
// The default count takes far longer than it should if operations sleep, or cores are scarce.
constexpr std::chrono::seconds kLongestDefault(15);

Quota rounds_quota(const Task& task) {
  const Options& options = task.options;
  Quota quota{options.executions};
  if (!options.executions && !options.time) {
    const std::uint64_t rounds = task.definition.is_program() ? 10'000 : 100'000;
    // ThreadSanitizer is slower.
    quota.executions = options.long_run ? 1 : scheduler::engine() != nullptr ? rounds / 5 : rounds;
  }
  if (options.time || !(options.executions || options.long_run)) {
    quota.deadline = std::chrono::steady_clock::now() + options.time.value_or(kLongestDefault);
  }
  return quota;
}

// The fixed scenarios come first, taking turns.
class StressPlan final : public Plan {
 public:
  StressPlan(const Task& task, const Quota& quota)
      : task_(task),
        generator_(task.definition, task.options, Waiting::kMustEnd),
        total_(quota.executions.value_or(UINT64_MAX)) {
    if (task.options.long_run) return;
    const std::size_t fixed = task.fixed.size();
    rounds_ = std::clamp<std::uint64_t>(total_ / (100 + fixed), 1, kRoundsPerUnit);
    // A third of the budget, but no more than 20,000 rounds for each.
    fixed_units_ = task.generates && generator_.has_operations()
                       ? std::clamp<std::uint64_t>(total_ / rounds_ / 3, fixed, 200 * fixed)
                       : UINT64_MAX;
  }

  bool fetch(std::uint64_t number, Unit& unit) override {
    const Options& options = task_.options;
    const std::uint64_t index = number * options.shard.count + options.shard.index - 1;
    const std::uint64_t spent = index * rounds_;
    if (spent >= total_ || (index < fixed_units_ && task_.fixed.empty())) return false;
    unit.executions = std::min(rounds_, total_ - spent);
    unit.seed = Random(options.seed).next() + spent;
    unit.scenario = index < fixed_units_ ? task_.fixed[index % task_.fixed.size()]
                    : options.long_run   ? generator_.long_run(index, *options.long_run)
                                         : generator_.at(index - fixed_units_);
    unit.scenario.for_each([&](const Action& action, int /*thread*/) {
      const absl::Status status = check_arguments(task_.definition, action);
      if (!status.ok())
        throw std::invalid_argument("a generator drew " + std::string(status.message()));
    });
    return true;
  }

 private:
  const Task& task_;
  Generator generator_;
  std::uint64_t total_;  // Of all shards.
  std::uint64_t rounds_ = 1;
  std::uint64_t fixed_units_ = 0;
};

// Saved scenarios, then fixed ones.
absl::StatusOr<std::vector<Scenario>> opening(const Definition& definition, const Options& options,
                                              LimitHits& limits) {
  if (options.long_run) {
    if (!definition.model)
      return absl::InvalidArgumentError("--long-run needs a test with a model");
    if (!can_wait(definition)) return std::vector<Scenario>();
    return absl::InvalidArgumentError("--long-run cannot run operations that may wait for ever");
  }
  auto fixed = fixed_scenarios(definition, options, Waiting::kMustEnd);
  if (!fixed.ok() || definition.is_program() || !options.scenario.empty()) return fixed;
  const auto saved = load_regressions(definition, options.regressions);
  if (!saved.ok()) return saved.status();
  std::vector<Scenario> scenarios;
  for (const Saved& one : *saved) {
    if (admissible(definition, one.scenario, Waiting::kMustEnd)) scenarios.push_back(one.scenario);
  }
  scenarios.insert(scenarios.end(), fixed->begin(), fixed->end());
  if (const std::size_t left_out = definition.scenarios.size() + saved->size() - scenarios.size()) {
    limits.push_back({"waiting-scenario", counted(left_out, "fixed scenario")});
  }
  return scenarios;
}

void note_overlap(const Counts& counts, LimitHits& limits) {
  if (counts.executions == 0 || counts.overlapped * 100 >= counts.executions) return;
  const std::string why =
      counts.threads < 2 ? "no scenario had two threads in its parallel part"
      : scheduler::allowed_cores().size() == 1
          ? "this process may use only one core; the explore build needs no more"
          : "the threads had no cores to run on at one time; the explore build needs only one";
  limits.push_back(counts.overlapped == 0
                       ? LimitHit{"no-concurrency", "no two operations overlapped: " + why}
                       : LimitHit{"rare-overlap", why});
}

}  // namespace

absl::StatusOr<Findings> stress(const Definition& definition, const Options& options) {
  Totals totals;
  auto fixed = opening(definition, options, totals.diagnostics.limits);
  if (!fixed.ok()) return fixed.status();
  const Task task{definition, options, *std::move(fixed),
                  !definition.is_program() && options.scenario.empty()};
  const Quota quota = rounds_quota(task);
  StressPlan plan(task, quota);
  std::optional<Tally> stopped = run_rounds(task, plan, quota, {"on real threads"}, totals);
  if (stopped && stopped->stop->why == Stop::Why::kBadInput) {
    return absl::InvalidArgumentError(stopped->stop->message);
  }

  Findings findings = findings_of(task, totals, stopped.has_value());
  const std::string executions = counted(findings.executions, "execution");
  if (options.long_run)
    findings.summary = executions + " of " + counted(*options.long_run, "operation");
  findings.summary += " on real threads";
  if (scheduler::engine() != nullptr) {
    findings.suppressed_races = totals.diagnostics.suppressed_races;
    findings.summary += " under ThreadSanitizer";
  }
  if (!definition.is_program()) {
    findings.overlapped = totals.counts.overlapped;
    findings.summary += "; operations overlapped in " + grouped(totals.counts.overlapped);
    if (!stopped && !interrupted()) note_overlap(totals.counts, findings.limits);
  }
  if (stopped && stopped->stop->why == Stop::Why::kFailure) {
    Failure& failure = stopped->stop->failure;
    findings.summary = "found in " + executions + " on real threads";
    if (is_hang(failure.kind))
      findings.notes.emplace_back("If the code is only slow, raise --hang-timeout.");
    findings.failure =
        options.long_run ? std::move(failure) : shrink_by_trials(task, std::move(failure));
  }
  apply_limits(options, findings);
  return findings;
}

}  // namespace linsift::checker
