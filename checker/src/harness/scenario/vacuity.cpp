#include "scenario/vacuity.h"

#include <algorithm>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "linsift/random.h"
#include "models/specification.h"

namespace linsift::checker {
namespace {

constexpr int kOrders = 8;

// Whether the operation could give a result that none of these outcomes has.
bool could_be_wrong(const OperationDefinition& operation, std::span<const Outcome> outcomes) {
  const auto has = [&](Word answer) {
    return std::ranges::count(outcomes, answer, &Outcome::answer) > 0;
  };
  if (outcomes.empty() || operation.blocking) return true;
  if (operation.unchecked) return false;
  if (operation.returns == detail::Returns::kNothing) return !has(kDone) && !has(kNull);
  if (operation.returns == detail::Returns::kBool && has(kTrue) && has(kFalse)) return false;
  return !has(kDone);
}

// The actions and their threads. In order 0 the columns take turns, and in others draw lots.
std::vector<std::pair<const Action*, int>> interleaving(const Scenario& scenario, int order) {
  std::vector<std::pair<const Action*, int>> result;
  std::vector<std::size_t> done(scenario.columns.size());
  Random random(order);
  for (const Action& action : scenario.before) result.emplace_back(&action, 0);
  for (std::size_t turn = 0; result.size() + scenario.after.size() < scenario.size(); ++turn) {
    const std::size_t column = order == 0 ? turn % done.size() : random.below(done.size());
    if (done[column] == scenario.columns[column].size()) continue;
    result.emplace_back(&scenario.columns[column][done[column]++], static_cast<int>(column) + 1);
  }
  for (const Action& action : scenario.after) result.emplace_back(&action, 0);
  return result;
}

bool can_reject_in_some_order(const Definition& definition, const Scenario& scenario) {
  const Specification& model = definition.model->specification();
  for (int order = 0; order < (scenario.size() > kMaxActions ? 1 : kOrders); ++order) {
    const std::unique_ptr<Machine> machine = model.machine();
    State state = machine->start(model.init());
    std::uint64_t place = 0;
    for (const auto& [action, thread] : interleaving(scenario, order)) {
      const OperationDefinition& operation = definition.operations[action->operation];
      if (operation.no_effect) continue;
      const std::size_t code = model.find(operation.model_name, action->args.size()).value();
      const Call call = machine->bind(code, model.signatures()[code], action->args, thread);
      const std::span<const Outcome> outcomes = machine->outcomes(state, call, ++place);
      if (could_be_wrong(operation, outcomes)) return true;
      state = outcomes.front().next;
    }
  }
  return false;
}

}  // namespace

bool can_reject(const Definition& definition, const Scenario& scenario) {
  try {
    return can_reject_in_some_order(definition, scenario);
  } catch (...) {
    return true;  // If the model throws on a history that really happens, the judge reports it.
  }
}

}  // namespace linsift::checker
