// Runs the unmutated test, and then each mutant with the same flags and a budget of its own.
#include "mutate/mutate.h"

#include <algorithm>

#include "explore/explore.h"
#include "mutate/mutant.h"
#include "output/save.h"
#include "schedule/schedule_file.h"
#include "workers/interrupt.h"

namespace linsift::checker {
namespace {

void add_note(Findings& findings, const std::string& note) {
  if (std::ranges::find(findings.notes, note) == findings.notes.end()) {
    findings.notes.push_back(note);
  }
}

void record_catch(Mutant& mutant, const Failure& failure, const Definition& definition,
                  const Options& options, Findings& whole) {
  mutant.result = MutantResult::kCaught;
  mutant.kind = failure.kind;
  const std::string& schedule = failure.shrunk.schedule;
  const absl::StatusOr<std::string> path = save_file(
      options.out, definition.name + "-mutant", schedule, scheduler::kScheduleExtension, schedule);
  if (path.ok()) {
    mutant.schedule = *path;
  } else {
    add_note(whole, "A schedule was not saved: " + std::string(path.status().message()) + ".");
  }
}

absl::Status run_mutant(Mutant& mutant, const Definition& definition, const Options& options,
                        Findings& whole) {
  const scheduler::AtomicSite& site = mutant.site;
  if (!site.reached || !site.order || !mutant.weakened) return absl::OkStatus();
  mutant.result = MutantResult::kInconclusive;
  if (interrupted()) {
    mutant.reason = "interrupted";
    return absl::OkStatus();
  }
  const absl::StatusOr<Findings> findings = explore_mutant(
      definition, options, {{site.file, site.line, site.kind, *site.order, *mutant.weakened}});
  if (!findings.ok()) return findings.status();
  mutant.executions = findings->executions;
  if (findings->failure) {
    record_catch(mutant, *findings->failure, definition, options, whole);
  } else if (findings->status == TestStatus::kPassed) {
    mutant.result = MutantResult::kSurvived;
  } else {
    mutant.reason = findings->summary;
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Findings> mutate(const Definition& definition, const Options& options) {
  absl::StatusOr<Survey> unmutated = survey(definition, options);
  if (!unmutated.ok()) return unmutated.status();
  Findings& findings = unmutated->findings;
  if (findings.status != TestStatus::kPassed) {
    add_note(findings, "No order was weakened, since the test must first pass as it is.");
    return std::move(findings);
  }
  if (unmutated->sites.empty()) {
    findings.status = TestStatus::kInconclusive;
    findings.summary =
        "the test passes, but --mutate found no atomic operation with a line of its source";
    return std::move(findings);
  }

  std::vector<Mutant> mutants = plan_mutants(unmutated->sites);
  for (Mutant& mutant : mutants) {
    const absl::Status status = run_mutant(mutant, definition, options, findings);
    if (!status.ok()) return status;
  }
  findings.mutation = {.mutants = mutants,
                       .weak_memory = options.memory == Memory::kWeak,
                       .races = scheduler::engine()->detects_races()};
  if (const auto undecided =
          std::ranges::count(mutants, MutantResult::kInconclusive, &Mutant::result)) {
    findings.status = TestStatus::kInconclusive;
    findings.summary =
        "the test passes, but " + counted(undecided, "weakening") + " could not be decided";
  }
  return std::move(findings);
}

}  // namespace linsift::checker
