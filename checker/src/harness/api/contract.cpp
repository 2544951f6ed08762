// Each failure under a weaker contract is one more history that the next must accept.
#include "api/contract.h"

#include <algorithm>
#include <chrono>

#include "absl/strings/str_cat.h"
#include "explain/hint.h"
#include "models/catalog.h"
#include "scenario/judge.h"
#include "scenario/notation.h"
#include "text/escape.h"

namespace linsift::checker {
namespace {

constexpr int kMostContracts = 6;
constexpr std::size_t kLongestQuoted = 24;  // Operations.

// What the model is shown of a failure, with only the failures excused that the test itself
// excuses.
History history_for(const Definition& definition, const Failure& failure) {
  History history = Judged(definition, failure.shrunk.history).history;
  for (Operation& operation : history.operations) {
    operation.may_fail &= definition.operations[operation.name].may_fail;
  }
  return history;
}

// The test as the hint would have it. The hint's lines get the test's own names.
Definition relaxed(Definition definition, Hint& hint) {
  hint.declarations.resize(hint.model.empty() ? 0 : 1);
  if (!hint.model.empty()) {
    definition.model = model_by_name(hint.model, definition.model->specification().init()).value();
  }
  for (OperationDefinition& operation : definition.operations) {
    if (std::ranges::count(hint.may_fail, operation.model_name) == 0 || operation.may_fail ||
        operation.blocking || operation.returns == detail::Returns::kNothing) {
      continue;
    }
    operation.may_fail = true;
    hint.declarations.push_back(may_fail_declaration(operation.name));
  }
  return definition;
}

// The run's own options and, if they may search less than the defaults do, those too.
std::vector<Options> trials(const Options& options) {
  Options own = options;
  own.regressions.clear();
  own.corpus.clear();
  own.coverage.clear();
  Options whole = own;
  const Options defaults;
  whole.scenario.clear();
  whole.executions.reset();
  whole.time.reset();
  whole.preemptions.reset();
  whole.calls.reset();
  whole.strategy = defaults.strategy;
  whole.shard = defaults.shard;
  if (whole.mode == Mode::kExhaustive) whole.mode = Mode::kExplore;
  const bool narrowed = !own.scenario.empty() || own.executions || own.time || own.preemptions ||
                        own.strategy != whole.strategy || own.shard.count > 1 ||
                        own.mode != whole.mode;
  if (narrowed && !own.long_run) return {own, whole};
  return {own};
}

std::string refutation(const Definition& definition, const Failure& failure) {
  const std::optional<Explanation> explanation =
      Judge(definition, nullptr).explain(failure.shrunk.history);
  const Scenario& scenario = failure.shrunk.scenario;
  return absl::StrCat(
      scenario.size() <= kLongestQuoted ? "in `" + to_text(definition, scenario) + "`"
                                        : "after " + counted(scenario.size(), "operation"),
      ", ",
      explanation ? explanation->sentence : "the failure is " + std::string(name_of(failure.kind)));
}

}  // namespace

void try_weaker_contracts(const Definition& definition, const Options& options, RunTest run,
                          Failure& failure) {
  if (failure.kind != FailureKind::kNotLinearizable || !definition.model) return;
  std::vector<History> histories = {history_for(definition, failure)};
  Settings budget = judging_budget(definition, histories[0].operations.size());
  if (histories[0].operations.size() > kMaxActions) budget.time = std::chrono::seconds(2);

  for (int tried = 0; tried < kMostContracts; ++tried) {
    std::optional<Hint> hint = weaker_contract(*definition.model, histories, budget);
    if (!hint) return;
    const Definition weaker = relaxed(definition, *hint);
    std::optional<Failure> other;
    for (const Options& trial : trials(options)) {
      absl::StatusOr<Findings> findings = run(weaker, trial);
      if (!findings.ok() || findings->status == TestStatus::kInconclusive) return;
      if ((other = std::move(findings->failure))) break;
    }
    if (!other) {
      failure.shown.hint = std::move(hint);
      failure.shown.refutation.clear();
      return;
    }
    failure.shown.refutation = refutation(weaker, *other);
    if (other->kind != FailureKind::kNotLinearizable) return;
    histories.push_back(history_for(definition, *other));
  }
}

}  // namespace linsift::checker
