#include "output/test_run.h"

#include <algorithm>
#include <vector>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "terminal/report.h"
#include "text/escape.h"

namespace linsift::checker {
namespace {

using histories::json_string;
using histories::printable;

std::string label(const TestRun& run, bool color) {
  const TestStatus status = run.findings.status;
  const auto [word, code] = run.refused                     ? std::pair("ERROR", 31)
                            : status == TestStatus::kPassed ? std::pair("PASSED", 32)
                            : status == TestStatus::kFailed ? std::pair("FAILED", 31)
                                                            : std::pair("INCONCLUSIVE", 33);
  return color ? absl::StrFormat("\x1b[1;%dm%s\x1b[0m", code, word) : word;
}

std::string outcomes_text(const std::map<std::string, std::uint64_t>& outcomes) {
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

class JsonObject {
 public:
  void raw(std::string_view key, const std::string& json) {
    members_.push_back(json_string(key) + ":" + json);
  }
  void text(std::string_view key, std::string_view value) { raw(key, json_string(value)); }
  void number(std::string_view key, std::uint64_t value) { raw(key, std::to_string(value)); }
  void path(std::string_view key, const std::string& value) {
    if (!value.empty()) text(key, value);
  }
  std::string close() const { return "{" + absl::StrJoin(members_, ",") + "}"; }

 private:
  std::vector<std::string> members_;
};

void add_failure(JsonObject& object, const Failure& failure) {
  object.text("kind", name_of(failure.kind));
  object.text("scenario", failure.shown.scenario);
  object.number("operations", failure.shrunk.scenario.size());
  if (failure.shrunk.preemptions) object.number("preemptions", *failure.shrunk.preemptions);
  object.path("schedule", failure.saved.schedule);
  object.path("history", failure.saved.history);
  object.path("page", failure.saved.page);
  object.path("original", failure.saved.original);
  if (failure.original) object.text("original_scenario", failure.shown.original_scenario);
  if (failure.rate) {
    object.raw("rate", absl::StrFormat(R"({"failures":%d,"executions":%d})", failure.rate->failures,
                                       failure.rate->rounds));
  }
}

}  // namespace

std::string status_text(const TestRun& run) {
  const TestStatus status = run.findings.status;
  return status == TestStatus::kPassed   ? "passed"
         : status == TestStatus::kFailed ? "failed"
                                         : "inconclusive";
}

std::string message_text(const TestRun& run) {
  return run.findings.failure ? headline(*run.findings.failure) : printable(run.findings.summary);
}

int exit_code(std::span<const TestRun> runs) {
  const auto any = [&](TestStatus status) {
    return std::ranges::any_of(runs,
                               [&](const TestRun& run) { return run.findings.status == status; });
  };
  if (std::ranges::any_of(runs, &TestRun::refused)) return 2;
  return any(TestStatus::kFailed) ? 1 : any(TestStatus::kInconclusive) ? 3 : 0;
}

std::string run_text(const TestRun& run, bool color) {
  const Findings& findings = run.findings;
  std::string text = label(run, color) + " " + printable(run.test);
  if (findings.failure) text += " (" + std::string(name_of(findings.failure->kind)) + ")";
  if (!findings.summary.empty()) text += ": " + printable(findings.summary);
  text += "\n";
  for (const std::string& note : findings.notes) text += "  " + printable(note) + "\n";
  text += outcomes_text(findings.outcomes);
  if (findings.failure) text += "\n" + report_text(*findings.failure, color) + "\n";
  return text + findings.appendix;
}

std::string run_json(const TestRun& run) {
  const Findings& findings = run.findings;
  JsonObject object;
  object.text("test", run.test);
  object.text("status", status_text(run));
  object.number("executions", findings.executions);
  JsonObject outcomes;
  for (const auto& [outcome, count] : findings.outcomes) outcomes.number(outcome, count);
  object.raw("outcomes", outcomes.close());
  if (findings.complete) object.raw("complete", *findings.complete ? "true" : "false");
  if (findings.pruned) object.number("pruned", *findings.pruned);
  if (findings.failure) add_failure(object, *findings.failure);
  object.number("seed", run.seed);
  object.text("message", message_text(run));
  if (!findings.notes.empty()) {
    const auto quoted = [](std::string* out, const std::string& note) {
      *out += json_string(note);
    };
    object.raw("notes", "[" + absl::StrJoin(findings.notes, ",", quoted) + "]");
  }
  for (const auto& [key, json] : findings.json) object.raw(key, json);
  return object.close();
}

}  // namespace linsift::checker
