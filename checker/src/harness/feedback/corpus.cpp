#include "feedback/corpus.h"

#include <algorithm>
#include <filesystem>
#include <string>

#include "output/save.h"
#include "scenario/generator.h"
#include "scenario/saved.h"
#include "text/escape.h"

namespace linsift::checker {
namespace {

constexpr std::string_view kCorpusExtension = ".corpus";

// The test's generators and weights may have changed since the file was written.
bool is_drawable(const Definition& definition, const Scenario& scenario) {
  std::vector<Value> uniques;
  bool drawable = true;
  scenario.for_each([&](const Action& action, int /*thread*/) {
    const OperationDefinition& operation = definition.operations[action.operation];
    drawable &= operation.weight > 0;
    for (std::size_t i = 0; i < action.args.size(); ++i) {
      if (operation.domains[i] == nullptr) {
        uniques.push_back(action.args[i]);
      } else if (const std::vector<Value> all = operation.domains[i]->all(); !all.empty()) {
        drawable &= std::ranges::count(all, action.args[i]) > 0;
      }
    }
  });
  std::sort(uniques.begin(), uniques.end());
  for (std::size_t i = 0; i < uniques.size(); ++i) drawable &= uniques[i] == Value(i + 1);
  return drawable && admissible(definition, scenario, Waiting::kMayLast);
}

}  // namespace

absl::StatusOr<std::vector<Sample>> load_corpus(const Task& task, std::vector<std::string>& notes) {
  namespace fs = std::filesystem;
  const std::string& directory = task.options.corpus;
  std::error_code error;
  fs::create_directories(directory, error);
  std::vector<std::string> paths;
  for (fs::directory_iterator entry(directory, error), end; !error && entry != end;
       entry.increment(error)) {
    if (entry->path().extension() == kCorpusExtension) paths.push_back(entry->path());
  }
  if (error) {
    return absl::InvalidArgumentError("cannot use " + histories::printable(directory) +
                                      " as a corpus: " + error.message());
  }
  std::ranges::sort(paths);

  const Generator generator(task.definition, task.options, Waiting::kMayLast);
  std::vector<Sample> samples;
  std::size_t unusable = 0;
  for (const std::string& path : paths) {
    const absl::StatusOr<Saved> saved = read_saved(path);
    if (saved.ok() && saved->file.test != task.definition.name) continue;
    absl::StatusOr<Scenario> scenario =
        saved.ok() ? parse_scenario(task.definition, saved->file.scenario) : saved.status();
    const bool is_fixed = scenario.ok() && std::ranges::count(task.fixed, *scenario) > 0;
    if (!scenario.ok() || !(is_fixed || is_drawable(task.definition, *scenario))) {
      ++unusable;
    } else if (is_fixed || (task.generates && generator.allows(*scenario))) {
      samples.push_back({*std::move(scenario), saved->file.schedule});
    }
  }
  if (unusable > 0) {
    notes.push_back("Left out of the corpus, as damaged or no longer fitting the test: " +
                    counted(unusable, "file") + ".");
  }
  // So that a failure is met in its simplest form.
  std::ranges::stable_sort(samples, {}, [](const Sample& each) { return each.scenario.size(); });
  return samples;
}

absl::StatusOr<std::size_t> save_corpus(const Task& task, const Knowledge& knowledge,
                                        std::uint64_t first_unit) {
  std::size_t saved = 0;
  for (const Kept& kept : knowledge.kept()) {
    if (kept.unit < first_unit) continue;
    const std::string text =
        to_text(scheduler::ScheduleFile{.test = task.definition.name,
                                        .kind = std::string(name_of(scheduler::End::kFinished)),
                                        .scenario = to_text(task.definition, *kept.scenario),
                                        .built_by = {},
                                        .schedule = kept.schedule});
    const auto path =
        save_file(task.options.corpus, task.definition.name, text, kCorpusExtension, text);
    if (!path.ok()) return path.status();
    ++saved;
  }
  return saved;
}

}  // namespace linsift::checker
