#include "terminal/run.h"

#include "absl/strings/str_format.h"
#include "terminal/report.h"
#include "terminal/sections.h"
#include "text/escape.h"

namespace linsift::checker {
namespace {

using histories::printable;

std::string label(const TestRun& run, bool color) {
  const TestStatus status = run.findings.status;
  const auto [word, code] = run.refused                     ? std::pair("ERROR", 31)
                            : status == TestStatus::kPassed ? std::pair("PASSED", 32)
                            : status == TestStatus::kFailed ? std::pair("FAILED", 31)
                                                            : std::pair("INCONCLUSIVE", 33);
  return color ? absl::StrFormat("\x1b[1;%dm%s\x1b[0m", code, word) : word;
}

std::string outcomes_text(const Outcomes& outcomes) {
  constexpr std::size_t kMostShown = 64;
  if (outcomes.empty()) return "";
  std::string text = "  Outcomes:\n";
  std::size_t shown = 0;
  for (const auto& [outcome, count] : outcomes) {
    if (shown++ == kMostShown) {
      return text + "  and " + grouped(outcomes.size() - kMostShown) +
             " more, which --json lists\n";
    }
    text += absl::StrFormat("  %11s  %s\n", grouped(count), printable(outcome));
  }
  return text;
}

std::string coverage_text(const CodeCoverage& coverage) {
  const auto [lines, ran, overlapped] = coverage.totals();
  std::string text = "  Coverage: ";
  if (lines == 0) {
    text += "lines were not counted, which needs -g and -fsanitize-coverage=trace-pc";
  } else {
    absl::StrAppendFormat(&text, "%s of %s ran (%d%%), %s during another operation (%d%%)",
                          grouped(ran), counted(lines, "line"), 100 * ran / lines,
                          grouped(overlapped), 100 * overlapped / lines);
  }
  if (coverage.last_new) text += "; last new at execution " + grouped(*coverage.last_new);
  return text + ".\n";
}

}  // namespace

std::string message_text(const TestRun& run) {
  return run.findings.failure ? headline(*run.findings.failure) : printable(run.findings.summary);
}

std::string run_text(const TestRun& run, bool color) {
  const Findings& findings = run.findings;
  std::string text = label(run, color) + " " + printable(run.test);
  if (findings.failure) text += " (" + std::string(name_of(findings.failure->kind)) + ")";
  if (!findings.summary.empty()) text += ": " + printable(findings.summary);
  text += "\n";
  for (const std::string& note : findings.notes) text += "  " + printable(note) + "\n";
  if (findings.coverage && findings.status == TestStatus::kPassed) {
    text += coverage_text(*findings.coverage);
  }
  text += outcomes_text(findings.outcomes);
  if (findings.failure) text += "\n" + report_text(*findings.failure, color);
  if (findings.repair) text += section_text(repair_section(*findings.repair), color);
  for (std::size_t i = 0; findings.further_failures && i < findings.further_failures->size(); ++i) {
    const Failure& failure = (*findings.further_failures)[i];
    absl::StrAppendFormat(&text, "\n%s %s (%s), failure %d of %d\n\n%s", label(run, color),
                          printable(run.test), std::string(name_of(failure.kind)), i + 2,
                          findings.further_failures->size() + 1, report_text(failure, color));
  }
  if (findings.weakest) text += section_text(weakest_section(*findings.weakest), color);
  if (findings.failure) text += "\n";
  return findings.mutation ? text + mutants_text(*findings.mutation) : text;
}

}  // namespace linsift::checker
