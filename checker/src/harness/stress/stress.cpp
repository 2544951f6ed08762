#include "stress/stress.h"

#include <algorithm>
#include <chrono>
#include <string>
#include <utility>

#include "execution/engine.h"
#include "explore/explore.h"
#include "latch/latch_driver.h"
#include "scenario/rules.h"
#include "stress/plan.h"
#include "stress/pool.h"
#include "stress/retry.h"
#include "workers/interrupt.h"
#include "workers/progress.h"

namespace linsift::checker {
namespace real {
namespace {

// The default count takes far longer than it should if operations sleep, or cores are scarce.
constexpr std::chrono::seconds kLongestDefault(15);

// All the replies of a search, added up.
struct Totals {
  void add(Reply reply) {
    all.tally += reply.tally;
    if (reply.tally.rounds != 0) trials += reply.trial + 1;
    for (const auto& [outcome, count] : reply.outcomes) all.outcomes[outcome] += count;
    all.suppressed_races = std::max(all.suppressed_races, reply.suppressed_races);
    if (!all.failure) all.failure = std::move(reply.failure);
    all.error += reply.error;
    all.broken += reply.broken;
    if (all.undecided.empty()) all.undecided = reply.undecided;
  }
  bool over() const { return all.failure || !all.error.empty() || !all.broken.empty(); }

  Reply all;
  std::uint64_t trials = 0;
  std::size_t most_columns = 0;
};

absl::StatusOr<Totals> search(const Definition& definition, const Options& options, Plan& plan,
                              Progress& progress) {
  Pool::Settings settings{.jobs = options.jobs,
                          .hang_timeout = options.hang_timeout,
                          .actions = std::max(kMaxActions, options.long_run.value_or(0)),
                          .activity = "on real threads",
                          .total = plan.budget().value_or(0) / options.shard.count};
  if (options.time || !(options.executions || options.long_run)) {
    settings.deadline = std::chrono::steady_clock::now() + options.time.value_or(kLongestDefault);
  }
  Pool pool(definition, settings, progress);
  Totals totals;
  while (!totals.over()) {
    while (pool.has_room() && !pool.spent()) {
      absl::StatusOr<Batch> batch = plan.next_batch();
      if (!batch.ok()) return batch.status();
      if (batch->trials.empty()) break;
      for (const Trial& trial : batch->trials) {
        totals.most_columns = std::max(totals.most_columns, trial.scenario.columns.size());
      }
      pool.submit(*std::move(batch));
    }
    if (!pool.busy()) break;
    totals.add(pool.next());
  }
  if (!totals.all.error.empty()) return absl::InvalidArgumentError(totals.all.error);
  return totals;
}

std::string why_little_overlap(const Totals& totals) {
  if (totals.most_columns < 2) return "no scenario had two threads in its parallel part";
  if (scheduler::allowed_cores().size() == 1) {
    return "this process may use only one core; the explore build needs no more";
  }
  return "the threads had no cores to run on at one time; the explore build needs only one";
}

// Why a search that found no failure is no pass. Empty if it is one.
std::string shortfall(const Definition& definition, const Plan& plan, const Totals& totals) {
  const Tally& tally = totals.all.tally;
  const std::string executions = counted(tally.rounds, "execution");
  if (interrupted()) return "interrupted after " + executions;
  if (!totals.all.broken.empty()) return totals.all.broken + ", after " + executions;
  if (tally.rounds == 0) return "the budget allowed no execution";
  if (!plan.covers_fixed(totals.trials)) return "the budget ran out before every fixed scenario";
  if (tally.undecided != 0) {
    return grouped(tally.undecided) + " of " + executions +
           " could not be checked: " + totals.all.undecided;
  }
  if (tally.overlapped == 0 && !definition.is_program()) {
    return "no two operations overlapped in " + executions + ": " + why_little_overlap(totals);
  }
  return "";
}

std::string coverage(const Definition& definition, const Options& options, const Plan& plan,
                     const Totals& totals) {
  std::string text = counted(totals.all.tally.rounds, "execution");
  if (!definition.is_program()) {
    text += " of " + (options.long_run ? counted(*options.long_run, "operation")
                                       : counted(plan.scenarios_in(totals.trials), "scenario"));
  }
  text += " on real threads";
  if (scheduler::engine() != nullptr) text += " under ThreadSanitizer";
  if (definition.is_program()) return text;
  return text + "; operations overlapped in " + grouped(totals.all.tally.overlapped);
}

absl::Status check_long_run(const Definition& definition) {
  if (!definition.model) return absl::InvalidArgumentError("--long-run needs a test with a model");
  if (!can_wait(definition)) return absl::OkStatus();
  return absl::InvalidArgumentError("--long-run cannot run operations that may wait for ever");
}

// Saved scenarios, then fixed ones.
absl::StatusOr<std::vector<Scenario>> opening(const Definition& definition, const Options& options,
                                              Findings& findings) {
  if (options.long_run) {
    if (const absl::Status status = check_long_run(definition); !status.ok()) return status;
    return std::vector<Scenario>();
  }
  auto fixed = fixed_scenarios(definition, options, Waiting::kMustEnd);
  if (!fixed.ok() || definition.is_program() || !options.scenario.empty()) return fixed;
  auto scenarios = saved_scenarios(definition, options);
  if (!scenarios.ok()) return scenarios;
  const std::size_t left_out =
      definition.scenarios.size() - fixed->size() + std::erase_if(*scenarios, [&](const auto& one) {
        return !admissible(definition, one, Waiting::kMustEnd);
      });
  if (left_out != 0) {
    findings.notes.push_back("Real threads left out " + counted(left_out, "fixed scenario") +
                             " in which an operation may rightly wait for ever.");
  }
  scenarios->insert(scenarios->end(), fixed->begin(), fixed->end());
  return scenarios;
}

absl::StatusOr<Findings> run(const Definition& definition, const Options& options) {
  Findings findings;
  absl::StatusOr<std::vector<Scenario>> fixed = opening(definition, options, findings);
  if (!fixed.ok()) return fixed.status();
  Plan plan(definition, options, *std::move(fixed));
  Progress progress(definition.name);
  absl::StatusOr<Totals> totals = search(definition, options, plan, progress);
  if (!totals.ok()) return totals.status();

  Reply& all = totals->all;
  findings.executions = all.tally.rounds - all.tally.undecided;
  findings.outcomes = std::move(all.outcomes);
  if (!definition.is_program()) findings.overlapped = all.tally.overlapped;
  if (scheduler::engine() != nullptr) findings.suppressed_races = all.suppressed_races;
  if (all.suppressed_races != 0) {
    findings.notes.push_back("Suppressions hid " + counted(all.suppressed_races, "race") + ".");
  }

  if (all.failure) {
    findings.status = TestStatus::kFailed;
    findings.summary = "found in " + counted(all.tally.rounds, "execution") + " on real threads";
    findings.failure =
        options.long_run ? *std::move(all.failure)
                         : shrink_by_trials(definition, options, *std::move(all.failure), progress);
    if (is_hang(findings.failure->kind)) {
      findings.notes.emplace_back("If the code is only slow, raise --hang-timeout.");
    }
    if (interrupted()) findings.notes.emplace_back("Shrinking was interrupted.");
    return findings;
  }
  findings.summary = shortfall(definition, plan, *totals);
  if (findings.summary.empty()) {
    findings.status = TestStatus::kPassed;
    findings.summary = coverage(definition, options, plan, *totals);
    if (!definition.is_program() && all.tally.overlapped * 100 < all.tally.rounds) {
      findings.notes.push_back("Operations seldom overlapped, so this pass says little: " +
                               why_little_overlap(*totals) + ".");
    }
  }
  return findings;
}

}  // namespace
}  // namespace real

absl::StatusOr<Findings> stress(const Definition& definition, const Options& options) {
  return real::run(definition, options);
}

}  // namespace linsift::checker
