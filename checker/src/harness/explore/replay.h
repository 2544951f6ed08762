// Replays: to confirm a failure and trace it for its report, and to run saved files.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "explore/runner.h"
#include "explore/task.h"
#include "schedule/schedule_file.h"

namespace linsift::checker {

struct Replayed {
  RunStatus status = RunStatus::kUnchecked;
  std::string message;
  std::string divergence;  // "at step 7 (choice 3 of 9): ...", or empty if every choice fitted.
  Outcomes outcomes;
  std::optional<Failure> failure;  // With the text of its schedule.
  Remarks remarks;
};

// `seed` is only for the schedule's text.
Replayed replay(Runner& runner, const Definition& definition, const Sample& sample,
                std::uint64_t seed, const RunRequest& request);

// A failed test, or an inconclusive one if there is reason to doubt the failure.
void conclude_failure(Replayed replayed, Findings& findings);

struct Saved {
  std::string path;
  scheduler::ScheduleFile file;
  Sample sample;
};

absl::StatusOr<Saved> load_saved(const Definition& definition, const std::string& path);
// This test's files anywhere under the directory, the smallest scenario first.
absl::StatusOr<std::vector<Saved>> load_regressions(const Definition& definition,
                                                    const std::string& directory);

// Whether it is of a data race, and this build cannot see one.
bool needs_races_build(const Saved& saved);

// Runs it in a fresh fork or, for a debugger, in this process.
Replayed replay_saved(const Definition& definition, const Options& options, const Saved& saved,
                      bool quiet);

// What --replay says of it.
absl::StatusOr<Findings> findings_of_replay(Replayed replayed, const Saved& saved);

}  // namespace linsift::checker
