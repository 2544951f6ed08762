// Chooses between a replay and a search, and runs the regressions before a search.
#include "explore/explore.h"

#include <string>
#include <tuple>
#include <utility>

#include "absl/strings/str_cat.h"
#include "explore/honesty.h"
#include "explore/inquiry.h"
#include "explore/replay.h"
#include "scenario/rules.h"
#include "text/escape.h"

namespace linsift::checker {
namespace {

// A regression's scenario gets a tenth of the default budget.
constexpr std::uint64_t kRegressionBudgetDivisor = 10;

absl::StatusOr<Task> task_of(const Definition& definition, const Options& options) {
  absl::StatusOr<std::vector<Scenario>> fixed =
      fixed_scenarios(definition, options, Waiting::kMayLast);
  if (!fixed.ok()) return fixed.status();
  return Task{definition, options, *std::move(fixed),
              !definition.is_program() && options.scenario.empty()};
}

absl::StatusOr<Findings> findings_of(absl::StatusOr<Survey> survey) {
  if (!survey.ok()) return survey.status();
  return std::move(survey->findings);
}

absl::StatusOr<Findings> replay_file(const Definition& definition, const Options& options) {
  const absl::StatusOr<Saved> saved = load_saved(definition, options.replay);
  if (!saved.ok()) return saved.status();
  if (options.break_at.value_or(0) != 0 && !debugger_attached()) {
    return absl::InvalidArgumentError(
        "--break-at stops in a debugger, and none is attached: put `gdb --args` before the "
        "command");
  }
  return findings_of_replay(replay_saved(definition, options, *saved, false), *saved);
}

// With the memory model and the checks that it failed under, whatever this run's flags are.
absl::StatusOr<Findings> search_afresh(const Definition& definition, const Options& options,
                                       const Saved& saved) {
  const scheduler::Settings& settings = saved.file.schedule.settings;
  Task task{definition, {}, {saved.sample.scenario}};
  task.options.seed = options.seed;
  task.options.jobs = options.jobs;
  task.options.hang_timeout = options.hang_timeout;
  task.options.memory = settings.weak_memory ? Memory::kWeak : Memory::kSc;
  task.options.non_blocking = settings.non_blocking;
  task.options.spurious = settings.spurious > 0;
  task.budget_divisor = kRegressionBudgetDivisor;
  return findings_of(inquire(task));
}

absl::StatusOr<Findings> run_regression(const Definition& definition, const Options& options,
                                        const Saved& saved, std::vector<std::string>& notes) {
  const std::string name = "Regression " + histories::printable(saved.path);
  Replayed replayed = replay_saved(definition, options, saved, true);
  if (replayed.failure || replayed.divergence.empty()) {
    notes.push_back(name + (replayed.failure ? " fails again." : " was replayed."));
    return findings_of_replay(std::move(replayed), saved);
  }
  absl::StatusOr<Findings> findings = search_afresh(definition, options, saved);
  if (findings.ok()) {
    notes.push_back(absl::StrCat(name, " no longer fits the code, so its scenario was searched ",
                                 "afresh (", counted(findings->executions, "execution"), ")."));
  }
  return findings;
}

absl::StatusOr<Survey> regress_and_search(const Definition& definition, const Options& options,
                                          bool note_sites) {
  absl::StatusOr<Task> task = task_of(definition, options);
  if (!task.ok()) return task.status();
  task->note_sites = note_sites;
  const auto regressions = load_regressions(definition, options.regressions);
  if (!regressions.ok()) return regressions.status();

  std::vector<std::string> notes;
  std::optional<Findings> trouble;  // A failure or, failing that, the first doubt.
  for (const Saved& saved : *regressions) {
    const bool mutant = saved.file.schedule.settings.mutation.has_value();
    if (mutant || needs_races_build(saved)) {
      notes.push_back(absl::StrCat("Regression ", histories::printable(saved.path), " is left ",
                                   mutant ? "out: it is of a mutant." : "to the races build."));
      continue;
    }
    absl::StatusOr<Findings> findings = run_regression(definition, options, saved, notes);
    if (!findings.ok()) return findings.status();
    if (findings->failure || (findings->status != TestStatus::kPassed && !trouble)) {
      trouble = *std::move(findings);
    }
    if (trouble && trouble->failure) break;
  }

  absl::StatusOr<Survey> survey = trouble && trouble->failure ? Survey{} : inquire(*task);
  if (!survey.ok()) return survey;
  Findings& findings = survey->findings;
  if (trouble && !findings.failure) {
    findings = *std::move(trouble);
    if (task->exhaustive()) std::tie(findings.complete, findings.pruned) = std::pair(false, 0);
  }
  findings.notes.insert(findings.notes.begin(), notes.begin(), notes.end());
  return survey;
}

}  // namespace

absl::StatusOr<Findings> explore(const Definition& definition, const Options& options) {
  if (!options.replay.empty()) return replay_file(definition, options);
  return findings_of(regress_and_search(definition, options, false));
}

absl::StatusOr<Survey> survey(const Definition& definition, const Options& options) {
  return regress_and_search(definition, options, true);
}

absl::StatusOr<Findings> explore_mutant(const Definition& definition, const Options& options,
                                        const scheduler::Mutation& mutation) {
  absl::StatusOr<Task> task = task_of(definition, options);
  if (!task.ok()) return task.status();
  task->mutation = mutation;
  return findings_of(inquire(*task));
}

absl::StatusOr<std::vector<Scenario>> saved_scenarios(const Definition& definition,
                                                      const Options& options) {
  const auto regressions = load_regressions(definition, options.regressions);
  if (!regressions.ok()) return regressions.status();
  std::vector<Scenario> scenarios;
  for (const Saved& saved : *regressions) scenarios.push_back(saved.sample.scenario);
  return scenarios;
}

}  // namespace linsift::checker
