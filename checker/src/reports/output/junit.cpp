#include "output/junit.h"

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "absl/strings/str_format.h"
#include "output/markup.h"
#include "terminal/report.h"
#include "terminal/run.h"
#include "text/escape.h"

namespace linsift::checker {
namespace {

std::string attribute(std::string_view text) { return markup_text(histories::printable(text)); }

std::string test_case(std::string_view suite, const TestRun& run) {
  const std::optional<Failure>& failure = run.findings.failure;
  const scheduler::SourceLine place =
      failure ? faulty_line(*failure).value_or(run.declared) : run.declared;
  std::string xml = absl::StrFormat(
      "    <testcase name=\"%s\" classname=\"%s\" file=\"%s\" line=\"%d\" time=\"%.3f\">\n",
      attribute(run.test), attribute(suite), attribute(place.file), place.line, run.seconds);
  const std::string text = markup_text(run_text(run, false));
  if (run.findings.status == TestStatus::kPassed) {
    xml += "      <system-out>" + text + "</system-out>\n";
  } else {
    const std::string_view type = failure       ? name_of(failure->kind)
                                  : run.refused ? "usage"
                                                : "inconclusive";
    xml += absl::StrFormat("      <%1$s type=\"%2$s\" message=\"%3$s\">%4$s</%1$s>\n",
                           failure ? "failure" : "error", std::string(type),
                           attribute(message_text(run)), text);
  }
  return xml + "    </testcase>\n";
}

}  // namespace

std::string junit_xml(std::string_view suite, std::span<const TestRun> runs) {
  std::string cases;
  int failures = 0;
  int errors = 0;
  double seconds = 0;
  for (const TestRun& run : runs) {
    cases += test_case(suite, run);
    failures += run.findings.status == TestStatus::kFailed ? 1 : 0;
    errors += run.findings.status == TestStatus::kInconclusive ? 1 : 0;
    seconds += run.seconds;
  }
  const std::string counts =
      absl::StrFormat(R"(name="%s" tests="%d" failures="%d" errors="%d" time="%.3f")",
                      attribute(suite), runs.size(), failures, errors, seconds);
  return "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites " + counts + ">\n  <testsuite " +
         counts + ">\n" + cases + "  </testsuite>\n</testsuites>\n";
}

std::string claim_junit_file(const std::string& path, const std::string& suite) {
  std::error_code ignored;  // Writing the file will tell.
  if (!path.ends_with('/') && !std::filesystem::is_directory(path, ignored)) return path;
  std::filesystem::create_directories(path, ignored);
  for (int number = 1;; ++number) {
    std::string file = std::filesystem::path(path) /
                       (suite + (number == 1 ? "" : "-" + std::to_string(number)) + ".xml");
    std::FILE* const made = std::fopen(file.c_str(), "wxe");
    if (made == nullptr && errno == EEXIST) continue;
    if (made != nullptr) std::fclose(made);
    return file;
  }
}

absl::Status write_junit(const std::string& file, const std::string& suite,
                         std::span<const TestRun> runs) {
  std::error_code ignored;
  std::filesystem::create_directories(std::filesystem::path(file).parent_path(), ignored);
  std::ofstream out(file, std::ios::binary);
  out << junit_xml(suite, runs) << std::flush;
  if (out) return absl::OkStatus();
  return absl::InvalidArgumentError("cannot write " + histories::printable(file) + ": " +
                                    std::strerror(errno));
}

}  // namespace linsift::checker
