#include "scenario/saved.h"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "absl/strings/str_cat.h"
#include "scenario/notation.h"
#include "text/escape.h"

namespace linsift::checker {
namespace {

absl::Status bad_file(const std::string& path, absl::string_view why) {
  return absl::InvalidArgumentError(absl::StrCat(histories::printable(path), ": ", why));
}

absl::Status read_scenario(const Definition& definition, Saved& saved) {
  if (definition.is_program() != saved.file.scenario.empty()) {
    return bad_file(saved.path, "the schedule is for another test of this name: one is a program");
  }
  absl::StatusOr<Scenario> scenario = parse_scenario(definition, saved.file.scenario);
  if (!scenario.ok()) {
    return bad_file(saved.path, absl::StrCat("the schedule's scenario does not fit this test: ",
                                             scenario.status().message()));
  }
  saved.scenario = *std::move(scenario);
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Saved> read_saved(const std::string& path) {
  absl::StatusOr<scheduler::ScheduleFile> file = scheduler::read_schedule(path);
  if (!file.ok()) return bad_file(path, file.status().message());
  return Saved{path, *std::move(file)};
}

absl::StatusOr<std::vector<Saved>> read_regressions(const std::string& directory) {
  std::vector<Saved> all;
  if (directory.empty()) return all;
  std::error_code error;
  for (std::filesystem::recursive_directory_iterator entry(directory, error), end;
       !error && entry != end; entry.increment(error)) {
    if (std::error_code ignored; !entry->is_regular_file(ignored)) continue;
    // Pages and histories may lie beside the schedules, and a schedule may have been renamed.
    absl::StatusOr<Saved> saved = read_saved(entry->path());
    if (saved.ok()) {
      all.push_back(*std::move(saved));
    } else if (entry->path().string().ends_with(scheduler::kScheduleExtension)) {
      return saved.status();
    }
  }
  if (error) return bad_file(directory, "cannot read the regressions: " + error.message());
  std::ranges::sort(all, {}, &Saved::path);
  return all;
}

absl::StatusOr<Saved> load_saved(const Definition& definition, const std::string& path) {
  absl::StatusOr<Saved> saved = read_saved(path);
  if (!saved.ok()) return saved;
  if (const absl::Status fits = read_scenario(definition, *saved); !fits.ok()) return fits;
  return saved;
}

absl::StatusOr<std::vector<Saved>> load_regressions(const Definition& definition,
                                                    const std::string& directory) {
  absl::StatusOr<std::vector<Saved>> all = read_regressions(directory);
  if (!all.ok()) return all;
  std::erase_if(*all, [&](const Saved& saved) { return saved.file.test != definition.name; });
  for (Saved& saved : *all) {
    if (const absl::Status fits = read_scenario(definition, saved); !fits.ok()) return fits;
  }
  std::ranges::stable_sort(*all, {}, [](const Saved& saved) {
    // Of one failure, the shrunk file goes ahead of the original.
    return std::pair(saved.scenario.size(), saved.path.size());
  });
  return all;
}

}  // namespace linsift::checker
