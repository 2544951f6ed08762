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

Judged::Judged(const Definition& definition, const History& whole) {
  constexpr std::uint32_t kHidden = UINT32_MAX;
  std::vector<std::uint32_t> positions(whole.operations.size(), kHidden);
  history.names = whole.names;
  for (std::uint32_t i = 0; i < whole.operations.size(); ++i) {
    if (definition.operations[whole.operations[i].name].no_effect) continue;
    positions[i] = static_cast<std::uint32_t>(sources.size());
    sources.push_back(i);
    history.operations.push_back(whole.operations[i]);
  }
  if (whole.edges.empty()) return;

  // An order between two operations may run through hidden ones, so each of those is bridged.
  const auto size = static_cast<std::uint32_t>(whole.operations.size());
  std::vector<std::vector<bool>> before(size, std::vector<bool>(size));
  for (const History::Edge& edge : whole.edges) before[edge.before][edge.after] = true;
  const auto ordered = [&](std::uint32_t a, std::uint32_t b) {
    return before[a][b] || histories::precedes(whole, a, b);
  };
  for (std::uint32_t hidden = 0; hidden < size; ++hidden) {
    for (std::uint32_t a = 0; a < size && positions[hidden] == kHidden; ++a) {
      if (!ordered(a, hidden)) continue;
      for (std::uint32_t b = 0; b < size; ++b) {
        if (ordered(hidden, b) && !ordered(a, b)) before[a][b] = true;
      }
    }
  }
  for (const std::uint32_t a : sources) {
    for (const std::uint32_t b : sources) {
      if (before[a][b]) history.edges.push_back({positions[a], positions[b]});
    }
  }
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
    // Overlapping a hidden operation excuses a failure too.
    histories::settle_may_fail(history);
    if (std::ranges::none_of(definition.operations, &OperationDefinition::no_effect)) {
      return decide(history);
    }
    const Judged judged(definition, history);
    // If only hidden operations returned, there is no result to check.
    const bool silent = std::ranges::all_of(judged.history.operations, [](const Operation& each) {
      return each.pending && !each.blocked;
    });
    const History none;
    absl::StatusOr<Ruling> ruling = decide(silent ? none : judged.history);
    for (std::uint32_t& index : decision.witness) index = judged.sources[index];
    if (history.operations.size() <= kMaxActions) add_hidden_to_witness(history);
    return ruling;
  }

  const Definition& definition;
  AnyModel model;
  Checker checker;
  Decision decision;

 private:
  absl::StatusOr<Ruling> decide(const History& history) {
    decision.witness.clear();
    if (history.operations.empty()) return Ruling::kLegal;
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

  // Each goes straight after the last operation that precedes it.
  void add_hidden_to_witness(const History& history) {
    std::vector<std::uint32_t>& witness = decision.witness;
    for (std::uint32_t i = 0; i < history.operations.size(); ++i) {
      if (!definition.operations[history.operations[i].name].no_effect) continue;
      const auto last = std::find_if(witness.rbegin(), witness.rend(), [&](std::uint32_t other) {
        return histories::precedes(history, other, i) ||
               std::ranges::count(history.edges, History::Edge{other, i}) > 0;
      });
      witness.insert(last.base(), i);
    }
  }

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
    const Judged judged(impl_->definition, history);
    const absl::StatusOr<Decision> decision = decide(impl_->model, judged.history, budget);
    if (!decision.ok() || decision->verdict != Verdict::kNotLinearizable) return std::nullopt;
    Explanation explanation = checker::explain(impl_->model, judged.history, *decision, budget);
    if (explanation.culprit) explanation.culprit = judged.sources[*explanation.culprit];
    for (std::uint32_t& index : explanation.excerpt_sources) index = judged.sources[index];
    for (Explanation::Move& move : explanation.prefix)
      move.operation = judged.sources[move.operation];
    return explanation;
  } catch (...) {
    return std::nullopt;  // The failure stands without it.
  }
}

const std::string& Judge::reason() const { return impl_->decision.reason; }
const std::vector<std::uint32_t>& Judge::witness() const { return impl_->decision.witness; }
const AnyModel& Judge::model() const { return impl_->model; }

}  // namespace linsift::checker
