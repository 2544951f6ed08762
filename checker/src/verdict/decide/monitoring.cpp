// Translates between specifications and the monitors' own terms.
#include "decide/monitoring.h"

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

#include "monitors/monitor.h"

namespace linsift::checker {
namespace {

std::optional<Container> container_of(Identity identity) {
  if (identity.bound != 0) return std::nullopt;
  switch (identity.family) {
    case Family::kQueue:
      return Container::kQueue;
    case Family::kStack:
      return Container::kStack;
    case Family::kSmallestFirst:
      return Container::kSmallestFirst;
    case Family::kLargestFirst:
      return Container::kLargestFirst;
    case Family::kSet:
      return Container::kSet;
    case Family::kGrowOnlySet:
      return Container::kGrowOnlySet;
    case Family::kRegister:
      return Container::kRegister;
    case Family::kCounter:
      return Container::kCounter;
    default:
      return std::nullopt;
  }
}

Method method_of(const Specification& specification, std::string_view name) {
  using enum Method;
  static constexpr std::array<std::pair<std::string_view, Method>, 13> kMethods = {
      {{"push", kPush},
       {"pop", kPop},
       {"peek", kPeek},
       {"size", kSize},
       {"empty", kEmpty},
       {"insert", kInsert},
       {"erase", kErase},
       {"contains", kContains},
       {"read", kRead},
       {"get", kRead},
       {"write", kWrite},
       {"cas", kCas},
       {"add", kAdd}}};
  for (const Signature& signature : specification.signatures()) {
    if (!signature.answers_to(name)) continue;
    for (const auto& [known, method] : kMethods) {
      if (known == signature.name) return method;
    }
  }
  return kOther;
}

}  // namespace

bool has_monitor(const Specification& specification) {
  return container_of(specification.identity()).has_value();
}

bool monitor(const Specification& specification, const Value& init, const History& history,
             bool wants_witness, const Budget& budget, Decision& decision) {
  const std::optional<Container> container = container_of(specification.identity());
  if (!container) return false;
  std::vector<Method> methods;
  methods.reserve(history.names.size());
  for (const std::string& name : history.names) methods.push_back(method_of(specification, name));
  MonitorAnswer answer = run_monitor(
      history, {*container, methods, init, {}, wants_witness, budget.deadline, budget.max_memory});
  if (answer.verdict == MonitorAnswer::Verdict::kNotApplicable) return false;
  const bool legal = answer.verdict == MonitorAnswer::Verdict::kLinearizable;
  decision.verdict = legal ? Verdict::kLinearizable : Verdict::kNotLinearizable;
  decision.witness = std::move(answer.witness);
  decision.suspects = std::move(answer.culprits);
  return true;
}

}  // namespace linsift::checker
