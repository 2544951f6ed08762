// linsift::check: a verdict and its explanation, for users.
#include <chrono>
#include <ostream>
#include <stdexcept>
#include <string>

#include "absl/strings/ascii.h"
#include "decide/checker.h"
#include "explain/explain.h"
#include "linsift/check.h"
#include "models/catalog.h"

namespace linsift {

std::string to_string(Verdict verdict) {
  if (verdict == Verdict::kUnknown) return "unknown";
  return verdict == Verdict::kLinearizable ? "linearizable" : "not-linearizable";
}

std::ostream& operator<<(std::ostream& out, Verdict verdict) { return out << to_string(verdict); }

std::ostream& operator<<(std::ostream& out, const CheckResult& result) {
  return out << result.verdict << (result.explanation.empty() ? "" : ": ") << result.explanation;
}

CheckResult check(const AnyModel& given, const History& history, const CheckOptions& options) {
  const AnyModel model = checker::model_for_history(given, history);
  const auto start = std::chrono::steady_clock::now();
  checker::Settings settings = {.time = options.time, .max_memory = options.max_memory};
  absl::StatusOr<checker::Decision> decision = checker::decide_recorded(model, history, settings);
  if (!decision.ok()) {
    const std::string message(decision.status().message());
    throw std::invalid_argument(absl::ascii_isdigit(message[0]) ? "line " + message : message);
  }
  // The caller made it so, unlike a file that a failed run left empty.
  if (history.operations.empty()) return {Verdict::kLinearizable, {}, {}};
  if (decision->verdict == Verdict::kNotLinearizable) {
    if (settings.time) *settings.time -= std::chrono::steady_clock::now() - start;
    decision->reason = checker::explain(model, history, *decision, settings).sentence;
  }
  return {decision->verdict, std::move(decision->witness), std::move(decision->reason)};
}

}  // namespace linsift
