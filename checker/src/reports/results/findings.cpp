#include "results/findings.h"

#include <algorithm>

namespace linsift::checker {

std::vector<std::string> limit_names(const Findings& findings) {
  std::vector<std::string> names;
  for (const scheduler::LimitHit& hit : findings.limits) {
    const std::string_view name = hit.limit.row().name;
    if (std::ranges::count(names, name) == 0) names.emplace_back(name);
  }
  return names;
}

std::string status_text(const TestRun& run) {
  const TestStatus status = run.findings.status;
  return status == TestStatus::kPassed   ? "passed"
         : status == TestStatus::kFailed ? "failed"
                                         : "inconclusive";
}

int exit_code(std::span<const TestRun> runs) {
  const auto any = [&](TestStatus status) {
    return std::ranges::any_of(runs,
                               [&](const TestRun& run) { return run.findings.status == status; });
  };
  if (std::ranges::any_of(runs, &TestRun::refused)) return 2;
  return any(TestStatus::kFailed) ? 1 : any(TestStatus::kInconclusive) ? 3 : 0;
}

}  // namespace linsift::checker
