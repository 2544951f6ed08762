// Loads saved schedules, follows them, and makes a Failure of what happens.
#include "explore/replay.h"

#include <algorithm>
#include <filesystem>
#include <system_error>
#include <utility>

#include "absl/strings/str_cat.h"
#include "explore/direct_runner.h"
#include "explore/fresh_runner.h"
#include "explore/honesty.h"
#include "strategies/replay.h"
#include "text/escape.h"

namespace linsift::checker {
namespace {

using histories::printable;

std::string built_by() {
#ifdef __clang__
  constexpr const char* kCompiler = __VERSION__;
#else
  constexpr const char* kCompiler = "g++ " __VERSION__;
#endif
  return absl::StrCat("linsift " LINSIFT_VERSION " (", kCompiler, "), ",
                      scheduler::engine()->detects_races() ? "races" : "explore", " build");
}

absl::Status bad_file(const std::string& path, absl::string_view why) {
  return absl::InvalidArgumentError(absl::StrCat(printable(path), ": ", why));
}

absl::StatusOr<Saved> fit(const Definition& definition, const std::string& path,
                          scheduler::ScheduleFile file) {
  if (file.test != definition.name) {
    return bad_file(path, absl::StrCat("the schedule is for another test: ", printable(file.test),
                                       ", not ", printable(definition.name)));
  }
  if (definition.is_program() != file.scenario.empty()) {
    return bad_file(path, "the schedule is for another test of this name: one is a program");
  }
  Sample sample{{}, file.schedule};
  if (!definition.is_program()) {
    absl::StatusOr<Scenario> scenario = parse_scenario(definition, file.scenario);
    if (!scenario.ok()) {
      return bad_file(path, absl::StrCat("the schedule's scenario does not fit this test: ",
                                         scenario.status().message()));
    }
    sample.scenario = *std::move(scenario);
  }
  return Saved{path, std::move(file), std::move(sample)};
}

absl::StatusOr<std::vector<std::string>> files_under(const std::string& directory) {
  namespace fs = std::filesystem;
  std::vector<std::string> paths;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(directory, error), end; !error && entry != end;
       entry.increment(error)) {
    std::error_code ignored;
    if (entry->is_regular_file(ignored)) paths.push_back(entry->path().string());
  }
  if (error) return bad_file(directory, "cannot read the regressions: " + error.message());
  std::ranges::sort(paths);
  return paths;
}

}  // namespace

Replayed replay(Runner& runner, const Definition& definition, const Sample& sample,
                std::uint64_t seed, const RunRequest& request) {
  runner.load(sample.scenario);
  scheduler::Replay strategy(sample.schedule.choices);
  const Run& run = runner.run(sample.schedule.settings, strategy, request);
  Replayed replayed;
  replayed.status = run.status;
  replayed.message = run.message;
  replayed.outcomes = run.outcomes;
  // A race that took repeats to show ended the last of them, and not the one that `strategy` saw.
  const bool raced_at_end =
      run.fails_as(FailureKind::kDataRace) && run.execution->choices == sample.schedule.choices;
  if (const auto divergence = strategy.divergence();
      divergence && run.status != RunStatus::kUnchecked && !raced_at_end) {
    replayed.divergence = absl::StrCat(
        "at step ", std::max(run.execution->steps, 1U), " (after ", divergence->choice, " of ",
        counted(sample.schedule.choices.size(), "choice"), "): ", divergence->reason);
  }
  if (run.status == RunStatus::kFailed) {
    Failure& failure = replayed.failure.emplace();
    failure.kind = run.kind;
    failure.weak_memory = sample.schedule.settings.weak_memory;
    const std::string text = to_text(
        scheduler::ScheduleFile{.test = definition.name,
                                .kind = std::string(name_of(run.kind)),
                                .scenario = to_text(definition, sample.scenario),
                                .seed = seed,
                                .built_by = built_by(),
                                .schedule = {sample.schedule.settings, run.execution->choices}});
    Details details = runner.details();
    failure.shrunk = std::move(details.evidence);
    failure.shrunk.schedule = text;
    failure.trace = std::move(details.trace);
    failure.explanation = std::move(details.explanation);
  }
  if (request.remarks) replayed.remarks = runner.remarks();
  return replayed;
}

void conclude_failure(Replayed replayed, Findings& findings) {
  std::optional<std::string> doubt = hidden_assembly(replayed.remarks.audit);
  if (!doubt) doubt = wait_for_outside_thread(*replayed.failure);
  findings.status = doubt ? TestStatus::kInconclusive : TestStatus::kFailed;
  findings.summary = doubt.value_or("");
  if (doubt) return;
  if (replayed.failure->kind == FailureKind::kDataRace || replayed.failure->weak_memory) {
    if (auto note = unseen_order(replayed.remarks.audit)) findings.notes.push_back(*note);
  }
  findings.failure = std::move(replayed.failure);
}

absl::StatusOr<Saved> load_saved(const Definition& definition, const std::string& path) {
  absl::StatusOr<scheduler::ScheduleFile> file = scheduler::read_schedule(path);
  if (!file.ok()) return bad_file(path, file.status().message());
  return fit(definition, path, *std::move(file));
}

absl::StatusOr<std::vector<Saved>> load_regressions(const Definition& definition,
                                                    const std::string& directory) {
  std::vector<Saved> all;
  if (directory.empty()) return all;
  const absl::StatusOr<std::vector<std::string>> paths = files_under(directory);
  if (!paths.ok()) return paths.status();
  for (const std::string& path : *paths) {
    // Pages and histories may lie beside the schedules, and a schedule may have been renamed.
    absl::StatusOr<scheduler::ScheduleFile> file = scheduler::read_schedule(path);
    if (!file.ok() && path.ends_with(scheduler::kScheduleExtension)) {
      return bad_file(path, file.status().message());
    }
    if (!file.ok() || file->test != definition.name) continue;
    absl::StatusOr<Saved> saved = fit(definition, path, *std::move(file));
    if (!saved.ok()) return saved.status();
    all.push_back(*std::move(saved));
  }
  std::ranges::stable_sort(all, {}, [](const Saved& saved) {
    // Of one failure, the shrunk file goes ahead of the original.
    return std::pair(saved.sample.scenario.size(), saved.path.size());
  });
  return all;
}

bool needs_races_build(const Saved& saved) {
  return saved.file.kind == name_of(FailureKind::kDataRace) &&
         !scheduler::engine()->detects_races();
}

Replayed replay_saved(const Definition& definition, const Options& options, const Saved& saved,
                      bool quiet) {
  const RunRequest request{.report = true,
                           .remarks = true,
                           .break_at = options.break_at.value_or(0),
                           .race = saved.file.kind == name_of(FailureKind::kDataRace)};
  if (options.break_at) {
    DirectRunner here(definition, nullptr);
    return replay(here, definition, saved.sample, saved.file.seed, request);
  }
  FreshRunner fresh(definition, options, quiet);
  return replay(fresh, definition, saved.sample, saved.file.seed, request);
}

absl::StatusOr<Findings> findings_of_replay(Replayed replayed, const Saved& saved) {
  if (replayed.status == RunStatus::kBadInput) return absl::InvalidArgumentError(replayed.message);
  const std::string kind = printable(saved.file.kind);
  Findings findings;
  if (replayed.failure) {
    findings.executions = 1;
    findings.outcomes = replayed.outcomes;
    if (name_of(replayed.failure->kind) != saved.file.kind) {
      findings.notes.push_back("The schedule was saved for another kind of failure: " + kind + ".");
    } else if (!replayed.divergence.empty()) {
      findings.notes.emplace_back("It failed sooner than when the schedule was saved.");
    }
    replayed.failure->saved.schedule = saved.path;
    conclude_failure(std::move(replayed), findings);
  } else if (needs_races_build(saved)) {
    findings.summary = "the schedule is of a data race, which only the races build can see";
  } else if (!replayed.divergence.empty()) {
    findings.summary = "the schedule no longer fits the code: it diverged " + replayed.divergence;
    findings.notes.emplace_back(
        "After a fix this is usual. Under --regressions its scenario is searched afresh.");
  } else if (replayed.status != RunStatus::kPassed) {
    findings.summary = replayed.message;
  } else if (const auto doubt = hidden_assembly(replayed.remarks.audit)) {
    findings.summary = *doubt;
  } else {
    findings.status = TestStatus::kPassed;
    findings.executions = 1;
    findings.outcomes = replayed.outcomes;
    findings.summary =
        "1 execution: the schedule still fits, and its failure (" + kind + ") is gone";
  }
  return findings;
}

}  // namespace linsift::checker
