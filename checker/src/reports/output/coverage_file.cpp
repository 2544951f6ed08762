#include "output/coverage_file.h"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "output/markup.h"
#include "text/escape.h"
#include "text/quantity.h"

namespace linsift::checker {
namespace {

using Lines = std::span<const CoveredLine>;

constexpr std::string_view kPageHead = R"(<!doctype html>
<html lang="en"><meta charset="utf-8"><title>linsift coverage</title>
<meta name="viewport" content="width=device-width">
<style>
:root { color-scheme: light dark; font: 15px/1.4 system-ui, sans-serif }
body { margin: 2em }
h2 { font-size: 1.05em; margin-top: 2em; overflow-wrap: anywhere }
table { border-collapse: collapse }
th, td { padding: 0 .7em; text-align: right; vertical-align: top; white-space: nowrap }
.text { text-align: left }
.source td { font: 13px/1.5 ui-monospace, monospace }
.source td:last-child { white-space: pre }
.unreached { background: #f004 }
.unfailed { background: #f904 }
.alone { background: #fd03 }
.ran { background: #0a32 }
</style>
<h1>Coverage</h1>
)";

struct Mark {
  const char* style;
  const char* words;
};

Mark mark_of(const CoveredLine& line) {
  if (line.times == 0) return {"unreached", "never reached"};
  if (line.succeeded > 0 && line.failed == 0) return {"unfailed", "compare-exchange never failed"};
  return line.overlapped == 0 ? Mark{"alone", "only ran alone"} : Mark{"ran", ""};
}

std::vector<Lines> by_file(Lines lines) {
  std::vector<Lines> files;
  while (!lines.empty()) {
    const auto is_other = [&](const CoveredLine& line) { return line.file != lines[0].file; };
    files.push_back(lines.first(std::ranges::find_if(lines, is_other) - lines.begin()));
    lines = lines.subspan(files.back().size());
  }
  return files;
}

std::string summary_row(Lines lines, std::size_t number) {
  const auto count = [&](std::string_view style) {
    return std::ranges::count(lines, style, [](auto& line) { return mark_of(line).style; });
  };
  return absl::StrFormat("<tr><td class=text><a href=\"#f%d\">%s</a><td>%d<td>%d<td>%d<td>%d\n",
                         number, markup_text(lines[0].file), lines.size(), count("unreached"),
                         count("alone"), count("unfailed"));
}

std::string source_table(Lines lines, std::size_t number) {
  std::ifstream source(lines[0].file);
  std::string page = absl::StrFormat(
      "<h2 id=f%d>%s</h2>\n%s<table class=source>\n"
      "<tr><th>Line<th>Runs<th>Overlapped<th class=text>Note<th class=text>Source\n",
      number, markup_text(lines[0].file), source ? "" : "<p>The source could not be read.\n");
  std::string text;
  for (int at = 1; std::getline(source, text) || !lines.empty(); ++at, text.clear()) {
    const std::string code = markup_text(absl::StrReplaceAll(text, {{"\t", "    "}, {"\r", ""}}));
    if (lines.empty() || lines[0].line != at) {
      if (source) absl::StrAppend(&page, "<tr><td>", at, "<td><td><td><td class=text>", code, "\n");
      continue;
    }
    const Mark mark = mark_of(lines[0]);
    absl::StrAppendFormat(&page,
                          "<tr class=%s><td>%d<td>%s<td>%s<td class=text>%s<td class=text>%s\n",
                          mark.style, at, histories::grouped(lines[0].times),
                          histories::grouped(lines[0].overlapped), mark.words, code);
    lines = lines.subspan(1);
  }
  return page + "</table>\n";
}

}  // namespace

std::string lcov_text(Lines lines) {
  std::string text;
  for (const Lines file : by_file(lines)) {
    absl::StrAppend(&text, "TN:\nSF:", absl::StrReplaceAll(file[0].file, {{"\n", "?"}}), "\n");
    int branches = 0;
    int taken = 0;
    for (const CoveredLine& line : file) {
      if (line.succeeded + line.failed == 0) continue;
      absl::StrAppendFormat(&text, "BRDA:%1$d,0,0,%2$d\nBRDA:%1$d,0,1,%3$d\n", line.line,
                            line.succeeded, line.failed);
      branches += 2;
      taken += line.succeeded > 0 && line.failed > 0 ? 2 : 1;
    }
    if (branches > 0) absl::StrAppend(&text, "BRF:", branches, "\nBRH:", taken, "\n");
    for (const CoveredLine& line : file) {
      absl::StrAppend(&text, "DA:", line.line, ",", line.times, "\n");
    }
    const auto unreached = std::ranges::count(file, std::uint64_t{0}, &CoveredLine::times);
    absl::StrAppend(&text, "LF:", file.size(), "\nLH:", file.size() - unreached,
                    "\nend_of_record\n");
  }
  return text;
}

std::string coverage_page(Lines lines) {
  std::string page(kPageHead);
  page +=
      "<p>A run of a line is overlapped if another operation was in progress.\n"
      "<table>\n<tr><th class=text>File<th>Lines<th class=unreached>Never reached"
      "<th class=alone>Only ran alone<th class=unfailed>Compare-exchange never failed\n";
  const std::vector<Lines> files = by_file(lines);
  for (std::size_t i = 0; i < files.size(); ++i) page += summary_row(files[i], i);
  page += "</table>\n";
  for (std::size_t i = 0; i < files.size(); ++i) page += source_table(files[i], i);
  return page + "</html>\n";
}

absl::Status write_coverage(const std::string& file, Lines lines) {
  std::error_code ignored;
  std::filesystem::create_directories(std::filesystem::path(file).parent_path(), ignored);
  const std::string text = file.ends_with(".html") ? coverage_page(lines) : lcov_text(lines);
  std::ofstream out(file, std::ios::binary);
  out << text << std::flush;
  if (out) return absl::OkStatus();
  return absl::InvalidArgumentError("cannot write " + histories::printable(file) + ": " +
                                    std::strerror(errno));
}

}  // namespace linsift::checker
