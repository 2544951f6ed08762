#include "scenario/judge.h"

#include <algorithm>
#include <utility>

#include "decide/checker.h"
#include "scenario/context.h"
#include "scenario/sequential.h"
#include "text/escape.h"
#include "values/precedence.h"

namespace linsift::checker {

void build_history(const Definition& definition, const Scenario& scenario,
                   std::span<const Observed> observed, bool asleep, History& history) {
  // A name for each operation, even if two are the same, so that no history needs a look-up.
  history.names.resize(definition.operations.size());
  for (std::size_t i = 0; i < history.names.size(); ++i) {
    const OperationDefinition& operation = definition.operations[i];
    const std::string& name = definition.model ? operation.model_name : operation.name;
    if (history.names[i] != name) history.names[i] = name;
  }
  history.operations.clear();
  history.edges.clear();
  std::size_t number = 0;
  scenario.for_each([&](const Action& action, int thread) {
    if (number >= observed.size()) return;
    const Observed& seen = observed[number++];
    if (seen.call == 0) return;
    const OperationDefinition& operation = definition.operations[action.operation];
    const bool pending = seen.ret == 0;
    history.operations.push_back({.args = Arguments(action.args),
                                  .result = pending ? Value() : seen.result,
                                  .call = seen.call,
                                  .ret = seen.ret,
                                  .thread = thread,
                                  .name = action.operation,
                                  .pending = pending,
                                  .may_fail = operation.may_fail,
                                  .unchecked = operation.unchecked,
                                  .blocked = pending && asleep && operation.blocking});
  });
}

Settings judging_budget(const Definition& definition, std::size_t operations) {
  // With no model, each step runs the container.
  const std::uint64_t least = definition.model ? 20'000'000 : 1'000'000;
  return {.max_memory = std::size_t{4} << 30,
          .max_steps = least + 200 * std::uint64_t{operations},
          .wants_witness = operations <= kMaxActions};
}

class Judge::Impl {
 public:
  Impl(const Definition& test, RunAlone alone)
      : definition(test),
        model(test.model ? *test.model : sequential_model(test, std::move(alone))),
        checker(model, judging_budget(test, 0)) {}

  absl::StatusOr<Ruling> rule(History& history) {
    decision.witness.clear();
    if (history.operations.empty()) return Ruling::kLegal;
    histories::settle_may_fail(history);
    if (const absl::Status status = check(history); !status.ok()) return status;
    if (decision.verdict == Verdict::kLinearizable) return Ruling::kLegal;
    if (decision.verdict == Verdict::kUnknown) return Ruling::kUndecided;
    if (std::ranges::none_of(history.operations, &Operation::blocked)) {
      return Ruling::kNotLinearizable;
    }

    // It is a deadlock only if the history is legal with those operations merely pending.
    History finished = history;
    for (Operation& operation : finished.operations) operation.blocked = false;
    if (std::ranges::all_of(finished.operations, &Operation::pending)) return Ruling::kDeadlock;
    if (const absl::Status status = check(finished); !status.ok()) return status;
    if (decision.verdict == Verdict::kUnknown) return Ruling::kUndecided;
    return decision.verdict == Verdict::kLinearizable ? Ruling::kDeadlock
                                                      : Ruling::kNotLinearizable;
  }

  const Definition& definition;
  AnyModel model;
  Checker checker;
  Decision decision;

 private:
  absl::Status check(const History& history) {
    const std::size_t size = history.operations.size();
    if (size <= kMaxActions) return checker.check(history, decision);
    return Checker(model, judging_budget(definition, size)).check(history, decision);
  }
};

Judge::Judge(const Definition& definition, RunAlone alone)
    : impl_(std::make_unique<Impl>(definition, std::move(alone))) {}

Judge::~Judge() = default;

absl::StatusOr<Ruling> Judge::rule(History& history) {
  try {
    return impl_->rule(history);
  } catch (...) {
    return absl::InvalidArgumentError("the model failed: " +
                                      histories::printable(current_exception_text()));
  }
}

std::optional<Explanation> Judge::explain(const History& history) {
  const Settings budget = judging_budget(impl_->definition, history.operations.size());
  try {
    const absl::StatusOr<Decision> decision = decide(impl_->model, history, budget);
    if (!decision.ok() || decision->verdict != Verdict::kNotLinearizable) return std::nullopt;
    return checker::explain(impl_->model, history, *decision, budget);
  } catch (...) {
    return std::nullopt;  // The failure stands without it.
  }
}

const std::string& Judge::reason() const { return impl_->decision.reason; }
const std::vector<std::uint32_t>& Judge::witness() const { return impl_->decision.witness; }
const AnyModel& Judge::model() const { return impl_->model; }

}  // namespace linsift::checker
