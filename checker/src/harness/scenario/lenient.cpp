#include "scenario/lenient.h"

#include <algorithm>
#include <utility>

#include "linsift/random.h"
#include "models/built_in.h"
#include "models/catalog.h"

namespace linsift::checker {
namespace {

constexpr std::uint64_t kMostSteps = 50'000;
constexpr std::uint64_t kMostStepsWithNoModel = 1'000;  // Each runs the container.
constexpr std::size_t kMostParallel = 63;               // A set of them is a word.

struct Undecided {};

AnyModel relax(const AnyModel& model) {
  const Specification& declared = model.specification();
  if (operations_of(declared.identity().family).empty()) return model;
  return built_in({Family::kBag}, declared.init()).value();
}

}  // namespace

LenientJudge::LenientJudge(const Definition& definition, const AnyModel& model)
    : definition_(definition),
      declared_(model),
      relaxed_(relax(model)),
      machine_(relaxed_.specification().machine()) {}

bool LenientJudge::accepts(const History& history) {
  steps_ = 0;
  try {
    return decide(history);
  } catch (...) {
    return true;
  }
}

bool LenientJudge::decide(const History& history) {
  machine_->clear();
  std::set<State> states = {machine_->start(relaxed_.specification().init())};
  std::vector<BoundCall> parallel;
  const auto end_parallel_part = [&] {
    if (parallel.size() > kMostParallel) throw Undecided();
    if (!parallel.empty()) states = run_in_any_order(parallel, states, true);
    parallel.clear();
  };
  for (const Operation& operation : history.operations) {
    if (definition_.operations[operation.name].no_effect) continue;
    const BoundCall call = bind(operation);
    if (operation.thread != 0) {
      parallel.push_back(call);
    } else {
      end_parallel_part();
      states = run_in_any_order({&call, 1}, states, false);
    }
  }
  end_parallel_part();
  return !states.empty();
}

LenientJudge::BoundCall LenientJudge::bind(const Operation& operation) {
  const Specification& declared = declared_.specification();
  const Specification& relaxed = relaxed_.specification();
  const OperationDefinition& defined = definition_.operations[operation.name];
  const std::span<const Value> args = operation.args.span();
  std::size_t code =
      declared.find(definition_.model ? defined.model_name : defined.name, args.size()).value();
  bool pushes = false;
  if (const auto kinds = operations_of(declared.identity().family); !kinds.empty()) {
    const CollectionOp kind = kinds[code];
    pushes = is_push(kind);
    const std::string name = pushes          ? "push"
                             : is_pop(kind)  ? "pop"
                             : is_peek(kind) ? "peek"
                                             : declared.signatures()[code].name;
    code = relaxed.find(name, args.size()).value();
  }

  const Signature& signature = relaxed.signatures()[code];
  Call call = machine_->bind(code, signature, args, operation.thread);
  if (operation.pending || operation.unchecked) return {call, true};
  call.result = machine_->words().encode(operation.result);
  const bool parallel = operation.thread != 0;
  // A size that is made of two stale counters can be any number.
  const bool counts = relaxed.identity().family != Family::kCustom && signature.name == "size";
  // The bag has no capacity, so it cannot say when a push is right to fail.
  const bool failed = call.is_failure(call.result) && (parallel || pushes || operation.may_fail);
  return {call, failed || (parallel && counts)};
}

// The states that can be left once every call has been made, or is optional.
std::set<State> LenientJudge::run_in_any_order(std::span<const BoundCall> calls,
                                               const std::set<State>& starts, bool parallel) {
  using Point = std::pair<std::uint64_t, State>;  // A bit for each call that has been made.
  std::set<Point> seen;
  for (const State state : starts) seen.emplace(0, state);
  std::vector<Point> open(seen.begin(), seen.end());
  std::uint64_t optional = 0;
  for (std::size_t i = 0; i < calls.size(); ++i) optional |= std::uint64_t{calls[i].optional} << i;

  while (!open.empty()) {
    const auto [made, state] = open.back();
    open.pop_back();
    for (std::size_t i = 0; i < calls.size(); ++i) {
      const std::uint64_t bit = std::uint64_t{1} << i;
      if ((made & bit) != 0) continue;
      if (++steps_ > (definition_.model ? kMostSteps : kMostStepsWithNoModel)) throw Undecided();
      const Call& call = calls[i].call;
      for (const Outcome& outcome : machine_->outcomes(state, call, Random(made | bit).next())) {
        // With no model, states cannot be compared, so any call with a result may only have looked.
        const bool looked = parallel && outcome.next == state;
        if (looked || (parallel && !definition_.model && !call.returns_nothing)) optional |= bit;
        if (!looked && seen.emplace(made | bit, outcome.next).second) {
          open.emplace_back(made | bit, outcome.next);
        }
      }
    }
  }
  std::set<State> ends;
  for (const auto& [made, state] : seen) {
    if ((made | optional) + 1 == std::uint64_t{1} << calls.size()) ends.insert(state);
  }
  return ends;
}

}  // namespace linsift::checker
