// Words a finding.
#include "cli/finding.h"

#include <algorithm>
#include <sstream>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "formats/writer.h"
#include "text/escape.h"
#include "text/json.h"
#include "text/timeline.h"
#include "text/value_text.h"

namespace linsift::checker {
namespace {

using histories::Json;
using histories::printable;

std::string operations_text(std::size_t count) {
  return absl::StrCat(count, count == 1 ? " operation" : " operations");
}

std::string hint_text(const Hint& hint) {
  std::vector<std::string> changes;
  if (!hint.model.empty()) changes.push_back("--model " + histories::shell_quote(hint.model));
  for (const std::string& name : hint.may_fail) {
    changes.push_back(
        absl::StrCat("\"may_fail\":true on each ", printable(name), " that overlaps"));
  }
  return absl::StrCat(hint.sentence, " (", absl::StrJoin(changes, ", and "), ")");
}

std::string culprit_text(const History& history, const Explanation& explanation) {
  const Operation& culprit = history.operations[*explanation.culprit];
  const std::string text = absl::StrCat(histories::operation_text(history, culprit), " on thread ",
                                        culprit.thread, " (line ", culprit.line, ")");
  if (explanation.deadlock) return absl::StrCat("  ", text, " could go on.\n");
  const bool said =
      explanation.possible.empty() || absl::StrContains(explanation.sentence, "could have");
  return absl::StrCat("  The first impossible return is ", text,
                      said ? "" : "; the model could have answered " + possible_text(explanation),
                      ".\n");
}

std::string explanation_text(const Finding& finding) {
  const Explanation& explanation = *finding.explanation;
  std::string text = absl::StrCat("  ", explanation.sentence, ".\n");
  if (explanation.culprit) text += culprit_text(finding.history, explanation);
  if (const std::vector<std::uint32_t>& sources = explanation.excerpt_sources; !sources.empty()) {
    histories::TimelineOptions options;
    options.indent = "    ";
    options.max_operations = 24;
    if (explanation.deadlock) options.mark = "<-- could go on";
    const auto at = std::find(sources.begin(), sources.end(), explanation.culprit);
    if (at != sources.end()) options.marked = static_cast<std::uint32_t>(at - sources.begin());
    const std::string from =
        explanation.excerpt_init ? ", from the state " + to_string(*explanation.excerpt_init) : "";
    absl::StrAppend(&text, "  An excerpt of ", operations_text(sources.size()),
                    " is illegal by itself", from, " (time runs down):\n\n",
                    histories::timeline(explanation.excerpt, options), "\n");
  }
  if (finding.hint) absl::StrAppend(&text, "  Hint: ", hint_text(*finding.hint), ".\n");
  return text;
}

// The excerpt is an array of operations, which `linsift check` reads as it stands.
void add_explanation(Json& json, const Finding& finding) {
  constexpr std::size_t kMaxExcerpt = 1000;
  const Explanation& explanation = *finding.explanation;
  json.set("explanation", explanation.sentence);
  if (explanation.culprit) json.set("line", finding.history.operations[*explanation.culprit].line);
  const std::vector<Operation>& excerpt = explanation.excerpt.operations;
  if (excerpt.empty() || excerpt.size() > kMaxExcerpt) return;
  std::ostringstream file;
  histories::write_json_lines(file, explanation.excerpt, {});
  const std::vector<std::string> lines = absl::StrSplit(file.str(), '\n', absl::SkipEmpty());
  if (explanation.excerpt_init)
    json.set("excerpt_init", Json::raw(to_string(*explanation.excerpt_init)));
  json.set("excerpt_lines", Json::array_of(excerpt, &Operation::line));
  json.set("excerpt", Json::array_of(std::span(lines).subspan(1), Json::raw));
}

}  // namespace

std::string as_text(const Finding& finding) {
  if (!finding.error.empty()) return "";
  std::string text =
      absl::StrCat(printable(finding.path), ": ", to_string(finding.decision.verdict));
  if (!finding.model.empty()) {
    absl::StrAppend(&text, " (", operations_text(finding.history.operations.size()), ", model ",
                    printable(finding.model), ")");
  }
  if (finding.decision.verdict == Verdict::kUnknown) {
    absl::StrAppend(&text, ": ", finding.decision.reason);
  }
  text += '\n';
  if (finding.decision.verdict == Verdict::kNotLinearizable && finding.explanation) {
    text += explanation_text(finding);
  }
  return text;
}

std::string as_json(const Finding& finding) {
  Json json = Json::object({{"file", finding.path},
                            {"verdict", to_string(finding.decision.verdict)},
                            {"operations", finding.history.operations.size()},
                            {"check_seconds", finding.check_seconds}});
  if (!finding.error.empty()) {
    json.set("error", finding.error);
  } else if (finding.decision.verdict == Verdict::kUnknown) {
    json.set("reason", finding.decision.reason);
  } else if (finding.decision.verdict == Verdict::kNotLinearizable && finding.explanation) {
    add_explanation(json, finding);
  }
  return json.text() + "\n";
}

Page as_page(const Finding& finding) {
  Page page;
  page.title = finding.path;
  page.explanation = finding.explanation;
  switch (finding.decision.verdict) {
    case Verdict::kLinearizable:
      page.outcome = Page::Outcome::kPassed;
      page.verdict = "linearizable";
      page.sentence = absl::StrCat("The model ", finding.model, " accepts an order of the ",
                                   operations_text(finding.history.operations.size()), ".");
      break;
    case Verdict::kNotLinearizable:
      page.outcome = Page::Outcome::kFailed;
      page.verdict = "not linearizable";
      page.sentence =
          absl::StrCat("Against the model ", finding.model, ": ",
                       page.explanation ? page.explanation->sentence : "no order is legal", ".");
      break;
    case Verdict::kUnknown:
      page.outcome = Page::Outcome::kInconclusive;
      page.verdict = "unknown";
      page.sentence = absl::StrCat("This is not a pass: ", finding.decision.reason, ".");
      break;
  }
  if (finding.hint) page.notes.push_back({"A weaker contract", hint_text(*finding.hint)});
  return page;
}

}  // namespace linsift::checker
