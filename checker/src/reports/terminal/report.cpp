// Puts the sections in order, for the terminal and for the page.
#include "terminal/report.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "page/page.h"
#include "terminal/sections.h"

namespace linsift::checker {
namespace {

using scheduler::AccessKind;

Section lines_section(const Wording& words) {
  if (!words.trace().lines_missing) return {};
  return {
      "No source lines",
      "  Some of the code has no debug information. For lines and the names of members, compile\n"
      "  it with -g (not -gsplit-dwarf), and do not strip it.\n"};
}

std::string colored(const Section& section) {
  std::string out = absl::StrCat("\x1b[1m", section.heading, "\x1b[0m\n");
  for (const absl::string_view line : absl::StrSplit(section.text, '\n', absl::SkipEmpty())) {
    // In a table, other cells may follow the marked one, three spaces on.
    const std::size_t begin = std::min(line.find(kMarker), line.size());
    const std::size_t end = std::min(line.find("   ", begin), line.size());
    if (begin < end) {
      absl::StrAppend(&out, line.substr(0, begin), "\x1b[1;31m", line.substr(begin, end - begin),
                      "\x1b[0m", line.substr(end), "\n");
    } else if (line.substr(0, sizeof "  thread") == "  thread ") {
      absl::StrAppend(&out, "\x1b[36m", line, "\x1b[0m\n");
    } else {
      absl::StrAppend(&out, line, "\n");
    }
  }
  return out;
}

Page::Step page_step(const Wording& words, const scheduler::Event& event, Page& page) {
  Page::Step step{.thread = event.thread, .number = event.number};
  if (event.kind == AccessKind::kCall) {
    step.text = "call " + words.call(event.operation);
  } else if (event.kind == AccessKind::kReturn) {
    step.text = "return from " + words.outcome(event.operation);
  } else {
    step.text = Wording::access(event);
  }
  for (const std::string& note : {Wording::order(event), remark(words, event), repetition(event)}) {
    if (!note.empty()) step.text += " (" + note + ")";
  }
  if (!event.frames.empty() && !event.frames[0].source.file.empty()) {
    const scheduler::SourceLine& source = event.frames[0].source;
    const std::string line = words.line(source);
    step.file = line.substr(0, line.rfind(':'));
    step.line = source.line;
    if (const std::string* text = words.source(source.file))
      page.sources.try_emplace(step.file, *text);
  }
  const std::vector<std::uint32_t>& actions = words.failure().shown.actions;
  const auto operation = std::ranges::find(actions, static_cast<std::uint32_t>(event.operation));
  if (operation != actions.end()) {
    step.operation = static_cast<std::uint32_t>(operation - actions.begin());
  }
  return step;
}

}  // namespace

bool wants_color(std::FILE* stream) {
  const auto variable = [](const char* name) {
    const char* value = std::getenv(name);
    return std::string_view(value != nullptr ? value : "");
  };
  return isatty(fileno(stream)) != 0 && variable("NO_COLOR").empty() && variable("TERM") != "dumb";
}

std::string report_text(const Failure& failure, bool color) {
  const Wording words(failure);
  std::vector<Section> sections = {
      scenario_section(words), timeline_section(words), order_section(words),
      hint_section(words),     stacks_section(words),   weak_memory_section(words),
      switches_section(words), steps_section(words),    lines_section(words)};
  std::ranges::move(replay_sections(words), std::back_inserter(sections));

  std::string out = headline(failure);
  if (!out.ends_with('.')) out += '.';
  out = color ? "\x1b[1;31m" + out + "\x1b[0m\n" : out + "\n";
  for (const Section& section : sections) {
    if (section.text.empty()) continue;
    out += "\n" + (color ? colored(section) : section.heading + "\n" + section.text);
  }
  return out;
}

std::string report_page(const Failure& failure) {
  const Wording words(failure);
  Page page;
  page.title = failure.shown.test;
  page.verdict = name_of(failure.kind);
  std::ranges::replace(page.verdict, '-', ' ');
  page.sentence = headline(failure);
  // The verdict stands just above it.
  const std::string verdict = capitalized(page.verdict) + ": ";
  if (page.sentence.starts_with(verdict))
    page.sentence = capitalized(page.sentence.substr(verdict.size()));
  page.explanation = failure.explanation;
  for (const scheduler::Event& event : words.trace().events) {
    page.steps.push_back(page_step(words, event, page));
  }
  std::vector<Section> notes = {hint_section(words),        stacks_section(words),
                                weak_memory_section(words), switches_section(words),
                                scenario_section(words),    lines_section(words)};
  std::ranges::move(replay_sections(words), std::back_inserter(notes));
  for (Section& note : notes) {
    if (!note.text.empty()) page.notes.push_back({std::move(note.heading), std::move(note.text)});
  }
  return render_page(page, failure.shrunk.history);
}

}  // namespace linsift::checker
