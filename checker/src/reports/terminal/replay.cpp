// The sections that say what a failing program printed, and how to see the failure again.
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "terminal/sections.h"
#include "text/escape.h"

namespace linsift::checker {
namespace {

using histories::printable;

Section command_section(const Failure& failure) {
  std::vector<std::string> command;
  for (const std::string& word : failure.shown.command) {
    command.push_back(histories::shell_quote(word));
  }
  if (command.empty()) return {};
  return {failure.shrunk.schedule.empty() ? "Try it again" : "Replay it",
          "  " + absl::StrJoin(command, " ") + "\n", true};
}

Section paste_section(const Failure& failure) {
  if (failure.shown.scenario.empty()) return {};
  const std::string literal = absl::StrReplaceAll(printable(failure.shown.scenario),
                                                  {{"\\", "\\\\"}, {"\"", "\\\""}, {"??", "?\\?"}});
  return {"Keep it in the test", "  test.scenario(\"" + literal + "\");\n", true};
}

Section files_section(const SavedFiles& saved) {
  std::vector<histories::Row> rows;
  for (const auto& [name, path] : {std::pair("page", &saved.page),
                                   {"history", &saved.history},
                                   {"before shrinking", &saved.original}}) {
    if (!path->empty()) rows.push_back({name, printable(*path)});
  }
  return rows.empty() ? Section() : Section{"Saved", histories::aligned(rows, "  ")};
}

// The schedule's lines are not indented, so that they can be copied into a file as they are.
Section unsaved_section(const Failure& failure) {
  if (failure.saved.error.empty()) return {};
  std::string text = "  " + printable(failure.saved.error) + "\n";
  if (failure.saved.schedule.empty() && !failure.shrunk.schedule.empty()) {
    text += "  To replay it, copy what follows into a file, and give that to --replay:\n";
    for (const auto line : absl::StrSplit(failure.shrunk.schedule, '\n', absl::SkipEmpty())) {
      text += printable({line.data(), line.size()}) + "\n";
    }
  }
  return {"Not saved", text};
}

}  // namespace

Section output_section(const Wording& words) {
  Section section{"What it printed", ""};
  for (const auto line : absl::StrSplit(words.failure().output, '\n', absl::SkipEmpty())) {
    const std::string untabbed = absl::StrReplaceAll(line, {{"\t", "    "}});
    section.text += "  | " + histories::without_workflow_commands(printable(untabbed)) + "\n";
  }
  return section;
}

std::vector<Section> replay_sections(const Wording& words) {
  const Failure& failure = words.failure();
  return {command_section(failure), paste_section(failure), files_section(failure.saved),
          unsaved_section(failure)};
}

}  // namespace linsift::checker
