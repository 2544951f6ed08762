// Tries weaker contracts, strongest first.
#include "explain/hint.h"

#include <algorithm>
#include <chrono>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "decide/solver.h"
#include "models/built_in.h"
#include "models/catalog.h"
#include "text/escape.h"
#include "text/json.h"
#include "values/precedence.h"

namespace linsift::checker {
namespace {

// A hint is an extra, so each try gets about as many steps as an easy search takes.
constexpr std::uint64_t kStepsPerOperation = 12;
constexpr std::uint64_t kLeastSteps = 200'000;
constexpr std::size_t kMostOperations = 200'000;

struct Contract {
  Identity identity;
  std::string description;  // Empty for the model as it is.
};

std::vector<Contract> contracts_from(Identity own, std::span<const History> histories) {
  std::vector<Contract> contracts = {{own, ""}};
  const Family family = own.family;
  const bool refuses = std::ranges::any_of(histories, [](const History& history) {
    return std::ranges::any_of(history.operations, [](const Operation& each) {
      return each.result == Value(false) && each.args.size() == 1;
    });
  });
  if ((family == Family::kQueue || family == Family::kStack) && own.bound != 0 && !refuses) {
    contracts.push_back({{family}, "a model with no capacity"});
  }
  if (family == Family::kQueue) {
    contracts.push_back({{Family::kPerProducerQueue},
                         "a per-producer queue, which keeps no order between producers,"});
  }
  if (family == Family::kQueue || family == Family::kKQueue) {
    const std::size_t k = family == Family::kQueue ? 1 : own.bound;
    for (const std::size_t wider : {k + 1, k + 2, k + 3}) {
      contracts.push_back(
          {{Family::kKQueue, wider},
           absl::StrCat("a k-queue, whose pop gives one of the ", wider, " oldest items,")});
    }
  }
  if (!operations_of(family).empty() && family != Family::kBag && !is_deque(family)) {
    contracts.push_back({{Family::kBag}, "a bag, whose pop gives any item,"});
  }
  return contracts;
}

class Trial {
 public:
  Trial(const AnyModel& model, const History& history, const Settings& settings)
      : history_(history), relaxed_(history), budget_(budget_of(settings)), settings_(settings) {
    settings_.wants_witness = false;
    settings_.max_steps = kLeastSteps + kStepsPerOperation * history.operations.size();
    const std::vector<bool> overlaps = histories::overlapping(history);
    for (std::uint32_t i = 0; i < history.operations.size(); ++i) {
      const Operation& operation = history.operations[i];
      const Specification& specification = model.specification();
      const auto code = specification.find(history.name_of(operation), operation.args.size());
      const bool failed =
          operation.result == Value(false) || (operation.result.is_null() && code.ok() &&
                                               !specification.signatures()[*code].returns_nothing);
      if (!failed || !overlaps[i] || operation.pending || operation.may_fail) continue;
      failures_.push_back(i);
      if (std::ranges::count(failing_names_, operation.name) == 0)
        failing_names_.push_back(operation.name);
    }
  }

  bool accepts(const AnyModel& model, std::span<const std::uint32_t> excused_names) {
    if (!budget_.allows(0)) return false;
    if (budget_.deadline) settings_.time = *budget_.deadline - Budget::Clock::now();
    for (const std::uint32_t i : failures_) {
      relaxed_.operations[i].may_fail =
          std::ranges::count(excused_names, history_.operations[i].name) > 0;
    }
    const absl::StatusOr<Decision> decision = decide(model, relaxed_, settings_);
    return decision.ok() && decision->verdict == Verdict::kLinearizable;
  }

  // Names that are enough, and each needed, for may_fail to make `model` accept. Empty if none are.
  std::vector<std::string> names_to_excuse(const AnyModel& model) {
    std::vector<std::uint32_t> names = failing_names_;
    if (names.empty() || !accepts(model, names)) return {};
    for (const std::uint32_t name : failing_names_) {
      std::vector<std::uint32_t> fewer = names;
      std::erase(fewer, name);
      if (!fewer.empty() && accepts(model, fewer)) names = std::move(fewer);
    }
    std::vector<std::string> spelled;
    spelled.reserve(names.size());
    for (const std::uint32_t name : names) spelled.push_back(history_.names[name]);
    return spelled;
  }

 private:
  const History& history_;
  History relaxed_;
  Budget budget_;
  Settings settings_;
  std::vector<std::uint32_t> failures_;  // Empty or false results that overlap something.
  std::vector<std::uint32_t> failing_names_;
};

Hint hint_for(const Contract& contract, const AnyModel& model, std::vector<std::string> may_fail) {
  Hint hint;
  hint.may_fail = std::move(may_fail);
  hint.sentence = contract.description;
  if (!contract.description.empty()) {
    hint.model = name_of(model).value_or("");
    hint.declarations.push_back(
        absl::StrCat("test.model(", declaration_of(contract.identity), ");"));
  }
  for (const std::string& name : hint.may_fail) {
    hint.declarations.push_back(may_fail_declaration(name));
  }
  if (!hint.may_fail.empty()) {
    absl::StrAppend(&hint.sentence, hint.sentence.empty() ? "a contract" : "", " in which ",
                    histories::printable(absl::StrJoin(hint.may_fail, " and ")),
                    " may fail while another operation runs");
  }
  absl::StrAppend(&hint.sentence, " would accept this history");
  return hint;
}

}  // namespace

std::string may_fail_declaration(const std::string& operation) {
  return absl::StrCat("test.op(", histories::Json(operation).text(), ", ...).may_fail();");
}

std::optional<Hint> weaker_contract(const AnyModel& model, std::span<const History> histories,
                                    const Settings& settings) {
  const Identity own = model.specification().identity();
  if (own.family == Family::kCustom) return std::nullopt;
  std::vector<Trial> trials;
  for (const History& history : histories) {
    if (history.operations.size() > kMostOperations) return std::nullopt;
    trials.emplace_back(model, history, settings);
  }
  for (const Contract& contract : contracts_from(own, histories)) {
    const absl::StatusOr<AnyModel> weaker =
        built_in(contract.identity, model.specification().init());
    if (!weaker.ok()) continue;
    std::vector<std::string> may_fail;
    const auto accepts = [&](Trial& trial) {
      if (!contract.description.empty() && trial.accepts(*weaker, {})) return true;
      const std::vector<std::string> names = trial.names_to_excuse(*weaker);
      for (const std::string& name : names) {
        if (std::ranges::count(may_fail, name) == 0) may_fail.push_back(name);
      }
      return !names.empty();
    };
    if (std::ranges::all_of(trials, accepts))
      return hint_for(contract, *weaker, std::move(may_fail));
  }
  return std::nullopt;
}

}  // namespace linsift::checker
