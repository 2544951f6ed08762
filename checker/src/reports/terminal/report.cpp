// Puts the sections in order, for the terminal.
#include "terminal/report.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "terminal/sections.h"

namespace linsift::checker {
namespace {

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

}  // namespace

bool wants_color(std::FILE* stream) {
  const auto variable = [](const char* name) {
    const char* value = std::getenv(name);
    return std::string_view(value != nullptr ? value : "");
  };
  return isatty(fileno(stream)) != 0 && variable("NO_COLOR").empty() && variable("TERM") != "dumb";
}

std::string section_text(const Section& section, bool color) {
  if (section.text.empty()) return "";
  return "\n" + (color ? colored(section) : section.heading + "\n" + section.text);
}

std::string report_text(const Failure& failure, bool color) {
  const Wording words(failure);
  std::vector<Section> sections = {scenario_section(words), timeline_section(words),
                                   order_section(words),    hint_section(words),
                                   stacks_section(words),   weak_memory_section(words),
                                   switches_section(words), steps_section(words),
                                   lines_section(words),    output_section(words)};
  std::ranges::move(replay_sections(words), std::back_inserter(sections));
  sections.push_back(cure_section(words));

  std::string out = headline(failure);
  if (!out.ends_with('.')) out += '.';
  out = color ? "\x1b[1;31m" + out + "\x1b[0m\n" : out + "\n";
  for (const std::string& need : needs(words)) out += need + "\n";
  for (const Section& section : sections) out += section_text(section, color);
  return out;
}

}  // namespace linsift::checker
