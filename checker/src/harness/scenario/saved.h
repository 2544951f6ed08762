// Saved schedules, as --replay and --regressions name them. An error is safe to print.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "results/scenario.h"
#include "scenario/definition.h"
#include "schedule/schedule_file.h"

namespace linsift::checker {

struct Saved {
  std::string path;
  scheduler::ScheduleFile file;
  Scenario scenario = {};  // Only once it is known whose the file is.
};

absl::StatusOr<Saved> read_saved(const std::string& path);
// Every schedule anywhere under the directory, by path. None if its name is empty.
absl::StatusOr<std::vector<Saved>> read_regressions(const std::string& directory);

// A file that must be of this test.
absl::StatusOr<Saved> load_saved(const Definition& definition, const std::string& path);
// Those of this test, the smallest scenario first.
absl::StatusOr<std::vector<Saved>> load_regressions(const Definition& definition,
                                                    const std::string& directory);

}  // namespace linsift::checker
