#include "api/present.h"

#include <algorithm>
#include <iterator>
#include <sstream>
#include <utility>
#include <vector>

#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "flags/resolve.h"
#include "formats/writer.h"
#include "models/catalog.h"
#include "output/save.h"
#include "scenario/judge.h"
#include "scenario/notation.h"
#include "schedule/schedule_file.h"
#include "terminal/report.h"
#include "text/escape.h"

namespace linsift::checker {
namespace {

std::string history_file(const Definition& definition, const History& history) {
  histories::Header header;
  if (definition.model) {
    header.model = name_of(*definition.model).value_or("");
    const Value& init = definition.model->specification().init();
    if (!init.is_null()) header.init = init;
  }
  std::ostringstream text;
  histories::write_json_lines(text, Judged(definition, history).history, header);
  return std::move(text).str();
}

void describe(const Definition& definition, Failure& failure) {
  Presentation& shown = failure.shown;
  const Evidence& evidence = failure.shrunk;
  shown.test = definition.name;
  if (definition.model) shown.model = name_of(*definition.model).value_or("custom");
  for (std::uint32_t number = 0; number < evidence.observed.size(); ++number) {
    if (evidence.observed[number].call != 0) shown.actions.push_back(number);
  }
  for (const OperationDefinition& operation : definition.operations) {
    shown.returns_by_name.push_back(operation.returns);
  }
  if (evidence.scenario.size() > kMaxActions) return;
  shown.scenario = to_text(definition, evidence.scenario);
  if (failure.original) shown.original_scenario = to_text(definition, failure.original->scenario);
  evidence.scenario.for_each([&](const Action& action, int) {
    shown.calls.push_back(to_text(definition, action));
    shown.returns.push_back(definition.operations[action.operation].returns);
  });
}

void explain_against_model(const Definition& definition, Failure& failure) {
  const History& history = failure.shrunk.history;
  const bool illegal = failure.kind == FailureKind::kNotLinearizable;
  const bool blocked = std::ranges::any_of(history.operations, &Operation::blocked);
  if (!definition.model || !(illegal || (failure.kind == FailureKind::kDeadlock && blocked)))
    return;
  if (!failure.explanation) failure.explanation = Judge(definition, nullptr).explain(history);
}

std::vector<std::string> flags_to_repeat(const Definition& definition, const Options& options,
                                         const Failure& failure) {
  std::vector<std::string> flags;
  const auto add = [&](const char* flag, std::string value) {
    flags.insert(flags.end(), {flag, std::move(value)});
  };
  for (const std::string& allowance : options.allow) {
    if (allowance.starts_with("outside-effect")) add("--allow", allowance);
  }
  if (!failure.saved.schedule.empty()) {
    add("--replay", failure.saved.schedule);
    return flags;
  }
  add("--filter", absl::StrReplaceAll(definition.name,
                                      {{"\\", "\\\\"}, {"*", "\\*"}, {"?", "\\?"}, {"[", "\\["}}));
  if (options.mode == Mode::kStress && this_build() == Build::kRaces) add("--mode", "stress");
  if (failure.weak_memory) add("--memory", "weak");
  if (options.volatile_atomic) flags.emplace_back("--volatile atomic");
  if (options.non_blocking) flags.emplace_back("--non-blocking");
  if (options.leaks) flags.emplace_back("--leaks");
  if (options.seed != 0) add("--seed", std::to_string(options.seed));
  if (options.long_run) {
    add("--long-run", std::to_string(*options.long_run));
    if (options.threads) add("--threads", std::to_string(*options.threads));
  } else if (failure.shrunk.scenario.size() != 0) {
    add("--scenario", failure.shown.scenario);
  }
  return flags;
}

std::vector<std::string> command(const Launch& launch, std::vector<std::string> flags) {
  if (!launch.launcher.empty()) {
    flags.insert(flags.begin(), launch.launcher.begin(), launch.launcher.end());
    return flags;
  }
  if (!launch.embedded) {
    flags.insert(flags.begin(), launch.program);
    return flags;
  }
  const auto quoted = [](std::string* out, const std::string& word) {
    *out += histories::shell_quote(word);
  };
  return {"env", "LINSIFT_FLAGS=" + absl::StrJoin(flags, " ", quoted), launch.program};
}

}  // namespace

void present(const Definition& definition, const Options& options, const Launch& launch,
             Failure& failure) {
  describe(definition, failure);
  explain_against_model(definition, failure);

  const Evidence& shrunk = failure.shrunk;
  SavedFiles& saved = failure.saved;
  const std::string history =
      definition.is_program() ? "" : history_file(definition, shrunk.history);
  std::string identity = shrunk.schedule.empty() ? history + shrunk.message : shrunk.schedule;
  // A replay's page differs from the first, and its name must not depend on whether that is there.
  if (!saved.schedule.empty()) identity += launch.program + saved.schedule;
  const auto save = [&](std::string& path, std::string_view suffix, const std::string& contents) {
    if (contents.empty() || !path.empty() || !saved.error.empty()) return;
    const auto written = save_file(options.out, definition.name, identity, suffix, contents);
    if (written.ok()) {
      path = *written;
    } else {
      saved.error = std::string(written.status().message());
    }
  };

  save(saved.schedule, scheduler::kScheduleExtension, shrunk.schedule);
  save(saved.history, ".jsonl", history);
  if (failure.original && !failure.original->schedule.empty()) {
    save(saved.original, ".original" + std::string(scheduler::kScheduleExtension),
         failure.original->schedule);
  } else if (failure.original) {
    save(saved.original, ".original.jsonl", history_file(definition, failure.original->history));
  }
  failure.shown.command = command(launch, flags_to_repeat(definition, options, failure));
  if (definition.unchanged) {
    std::ranges::copy(definition.unchanged->arguments, std::back_inserter(failure.shown.command));
  }
  save(saved.page, ".html", report_page(failure));
}

}  // namespace linsift::checker
