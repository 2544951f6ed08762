#include "output/github.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "output/markup.h"
#include "terminal/report.h"
#include "terminal/run.h"
#include "text/escape.h"

namespace linsift::checker {
namespace {

std::string environment(const char* name) {
  const char* const value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::string command_data(const std::string& text) {
  return absl::StrReplaceAll(text, {{"%", "%25"}, {"\r", "%0D"}, {"\n", "%0A"}});
}

std::string command_property(std::string_view text) {
  return absl::StrReplaceAll(command_data(histories::printable(text)),
                             {{":", "%3A"}, {",", "%2C"}});
}

// Empty if it is outside.
std::string within(const std::string& workspace, const std::string& file) {
  const std::filesystem::path path = std::filesystem::path(file).lexically_normal();
  if (workspace.empty() || path.is_relative()) return path.string();
  const std::filesystem::path relative = path.lexically_relative(workspace);
  return relative.empty() || *relative.begin() == ".." ? "" : relative.string();
}

// GitHub drops the whole of a summary that is over 1 MiB. Reports stop well short of that, to leave
// room for first lines, and for tests that are writing at the same time.
void append_to_summary(const std::string& path, std::string html) {
  constexpr std::size_t kRoomForReports = 600'000;
  constexpr std::size_t kRoomForLines = 900'000;
  std::ofstream file(path, std::ios::app | std::ios::ate);
  const auto used = static_cast<std::size_t>(file.tellp());
  if (used >= kRoomForLines) return;
  if (used + html.size() > kRoomForReports) html.resize(html.find("\n\n") + 2);
  if (used + html.size() >= kRoomForLines) {
    html = "<p>Further results are only in the log.</p>\n\n";
    html.resize(std::max(html.size(), kRoomForLines - used), '\n');
  }
  file << html;
}

}  // namespace

std::string github_annotation(const TestRun& run, const std::string& workspace) {
  if (run.findings.status == TestStatus::kPassed) return "";
  const std::optional<Failure>& failure = run.findings.failure;
  std::string message = message_text(run);
  scheduler::SourceLine place = run.declared;
  if (failure) {
    // GitHub can show only lines of the repository, so a fault in a library goes on the test.
    const std::optional<scheduler::SourceLine> fault = faulty_line(*failure);
    if (fault && !within(workspace, fault->file).empty()) place = *fault;
    if (!failure->shown.scenario.empty()) message += "\nScenario: " + failure->shown.scenario;
    if (!failure->saved.schedule.empty()) {
      message += "\nSchedule: " + histories::printable(failure->saved.schedule);
    }
  }
  const std::string file = within(workspace, place.file);
  return absl::StrFormat(
      "::error file=%s,line=%d,title=%s::%s\n", command_property(file.empty() ? place.file : file),
      place.line,
      command_property("linsift " + run.test + ": " +
                       (failure ? std::string(name_of(failure->kind)) : status_text(run))),
      command_data(message));
}

std::string github_summary(std::string_view suite, const TestRun& run) {
  constexpr std::size_t kMostBytes = 60'000;
  std::string html =
      absl::StrFormat("<p><b>%s</b> <code>%s</code> in <code>%s</code>: %s</p>\n\n",
                      status_text(run), markup_text(histories::printable(run.test)),
                      markup_text(histories::printable(suite)), markup_text(message_text(run)));
  if (!run.findings.failure && !run.findings.mutation) return html;
  std::string text = run_text(run, false);
  if (text.size() > kMostBytes)
    text.replace(text.rfind('\n', kMostBytes) + 1, text.size(), "...\n");
  // A block that opens with <pre> runs to </pre>, blank lines and all.
  return html + "<details><summary>Report</summary>\n\n<pre>\n" + markup_text(text) +
         "</pre>\n\n</details>\n\n";
}

std::string tell_github(std::string_view suite, const TestRun& run) {
  if (environment("GITHUB_ACTIONS") != "true") return "";
  if (const std::string path = environment("GITHUB_STEP_SUMMARY"); !path.empty()) {
    append_to_summary(path, github_summary(suite, run));
  }
  return github_annotation(run, environment("GITHUB_WORKSPACE"));
}

}  // namespace linsift::checker
