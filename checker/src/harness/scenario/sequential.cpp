#include "scenario/sequential.h"

#include <algorithm>
#include <memory>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "models/machine.h"
#include "models/specification.h"

namespace linsift::checker {
namespace {

class SequentialMachine final : public Machine {
 public:
  SequentialMachine(const Definition& definition, const RunAlone& alone)
      : definition_(definition), alone_(alone) {}

  State start(const Value& /*init*/) override { return kRoot; }

  void step(State state, const Call& call, std::uint64_t /*place*/,
            std::vector<Outcome>& out) override {
    const State next = child(state, call);
    if (!nodes_[next].tried) run_to(next);
    if (nodes_[next].returned) out.push_back({.answer = nodes_[next].answer, .next = next});
  }

  // Most histories are legal in the order of their calls, which one run can show. Step by step,
  // that would take a run for each operation.
  State prepare(const Value& /*init*/, std::span<Call> calls,
                std::span<Interval> intervals) override {
    order_.clear();
    for (std::size_t i = 0; i < calls.size(); ++i) order_.emplace_back(intervals[i].call, i);
    std::ranges::sort(order_);
    State last = kRoot;
    for (const auto& [time, i] : order_) last = child(last, calls[i]);
    if (!nodes_[last].tried) run_to(last);
    return kRoot;
  }

  std::string describe(State /*state*/) override { return ""; }
  bool sees_threads() const override { return false; }

  void clear() override {
    if (nodes_.size() < kMostNodes) return;
    nodes_.resize(1);
    children_.clear();
    Machine::clear();
  }
  std::size_t bytes() const override { return Machine::bytes() + nodes_.size() * 2 * sizeof(Node); }

 private:
  static constexpr State kRoot = 0;
  static constexpr std::size_t kMostNodes = 100'000;

  struct Node {
    State parent = kRoot;
    Action action;
    Word answer = kNull;
    bool tried = false;
    bool returned = false;
  };

  State child(State state, const Call& call) {
    const std::span args(call.args, definition_.operations[call.code].domains.size());
    const Word rest =
        args.size() <= 2 ? call.second : words().encode(Value::list({args.begin(), args.end()}));
    const auto [entry, is_new] =
        children_.try_emplace(std::tuple(state, call.code, call.first, rest), nodes_.size());
    if (is_new)
      nodes_.push_back({.parent = state, .action = {call.code, {args.begin(), args.end()}}});
    return entry->second;
  }

  void run_to(State last) {
    std::vector<State> path;
    for (State node = last; node != kRoot; node = nodes_[node].parent) path.push_back(node);
    std::ranges::reverse(path);
    Actions actions;
    actions.reserve(path.size());
    for (const State node : path) actions.push_back(nodes_[node].action);
    const std::vector<Value> results = alone_(actions);
    for (std::size_t i = 0; i < path.size(); ++i) {
      Node& node = nodes_[path[i]];
      if (std::exchange(node.tried, true)) continue;
      node.returned = i < results.size();
      if (node.returned) node.answer = words().encode(results[i]);
    }
  }

  const Definition& definition_;
  const RunAlone& alone_;
  std::vector<Node> nodes_ = std::vector<Node>(1);
  absl::flat_hash_map<std::tuple<State, std::uint16_t, Word, Word>, State> children_;
  std::vector<std::pair<std::int64_t, std::size_t>> order_;
};

std::vector<Signature> signatures_of(const Definition& definition) {
  std::vector<Signature> signatures;
  signatures.reserve(definition.operations.size());
  for (const OperationDefinition& operation : definition.operations) {
    signatures.push_back({.name = operation.name,
                          .arity = operation.domains.size(),
                          .returns_nothing = operation.returns == detail::Returns::kNothing,
                          .exact_spelling = true});
  }
  return signatures;
}

class Sequential final : public Specification {
 public:
  Sequential(const Definition& definition, RunAlone alone)
      : Specification(signatures_of(definition)),
        definition_(definition),
        alone_(std::move(alone)) {}

  std::unique_ptr<Machine> machine() const override {
    return std::make_unique<SequentialMachine>(definition_, alone_);
  }

 private:
  const Definition& definition_;
  RunAlone alone_;
};

}  // namespace

AnyModel sequential_model(const Definition& definition, RunAlone alone) {
  return AnyModel(std::make_shared<Sequential>(definition, std::move(alone)));
}

}  // namespace linsift::checker
