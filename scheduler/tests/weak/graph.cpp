// Runs litmus programs on WeakMemory, and enumerates their graphs.
#include "weak/graph.h"

#include <algorithm>

#include "weak/weak_memory.h"

namespace linsift::scheduler {
namespace {

class Runner final : public Chooser {
 public:
  int choose(ChoiceKind /*kind*/, int count) override {
    offered_ = count;
    return alternative_;
  }

  // How many alternatives the last step had.
  int offered() const { return offered_; }

  Graph run(const Threads& program, const std::vector<GraphStep>& steps) {
    memory_.reset(*this);
    cells_ = {};
    for (int thread = 0; thread < std::ssize(program); ++thread) memory_.spawn(0, thread + 1);
    Graph graph = empty_graph(program);
    for (const GraphStep& step : steps) {
      alternative_ = step.alternative;
      offered_ = 1;
      const auto index = static_cast<int>(graph.threads[step.thread].size());
      graph.threads[step.thread].push_back(perform(program[step.thread][index], step,
                                                   event_name(program, step.thread, index), graph));
    }
    return graph;
  }

 private:
  AtomicResult apply(const Instruction& instruction, const AtomicAccess& access) {
    switch (instruction.opcode) {
      case Opcode::kLoad:
        return memory_.load(access);
      case Opcode::kStore:
        return memory_.store(access, instruction.operand);
      case Opcode::kAdd:
        return memory_.update(access, [&](Bits old) { return old + instruction.operand; });
      case Opcode::kExchange:
        return memory_.update(access, [&](Bits) -> Bits { return instruction.operand; });
      default:
        return memory_.compare_exchange(access, instruction.expected, instruction.operand,
                                        instruction.failure, false);
    }
  }

  GraphEvent perform(const Instruction& instruction, const GraphStep& step, int name,
                     Graph& graph) {
    if (instruction.opcode == Opcode::kFence) {
      memory_.fence(step.thread + 1, instruction.order);
      return {.order = instruction.order};
    }
    const auto address = reinterpret_cast<std::uintptr_t>(&cells_[instruction.location]);
    std::vector<int>& order = graph.modification_order[instruction.location];
    int& plain = plain_[instruction.location];
    if (order.empty()) plain = kInitial;
    if (step.forget) {
      memory_.overwritten(0, address, sizeof(int));
      if (!order.empty()) plain = order.back();
    }
    const AtomicResult result = apply(instruction, {.thread = step.thread + 1,
                                                    .event = static_cast<std::uint32_t>(name + 1),
                                                    .address = address,
                                                    .size = sizeof(int),
                                                    .order = instruction.order});
    if (result.wrote) {
      order.insert(std::ranges::find(order, static_cast<int>(result.missed) - 1), name);
    }
    const bool reads = instruction.opcode != Opcode::kStore;
    const bool failed = instruction.opcode == Opcode::kCompareExchange && !result.wrote;
    const int source = result.saw != 0 ? static_cast<int>(result.saw) - 1 : plain;
    return {.order = failed ? instruction.failure : instruction.order,
            .reads = reads,
            .writes = result.wrote,
            .location = instruction.location,
            .source = reads ? source : kInitial,
            .read = static_cast<int>(result.read),
            .written = static_cast<int>(result.written)};
  }

  WeakMemory memory_;
  std::array<int, kLitmusLocations> cells_{};
  std::array<int, kLitmusLocations> plain_{};  // The store whose value plain memory took over.
  int alternative_ = 0;
  int offered_ = 1;
};

std::string outcome_of(const Threads& program, const Graph& graph) {
  std::vector<std::vector<int>> read;
  std::vector<int> written;
  for (const std::vector<GraphEvent>& thread : graph.threads) {
    read.emplace_back();
    for (const GraphEvent& event : thread) {
      read.back().push_back(event.read);
      written.push_back(event.written);
    }
  }
  std::vector<int> memory;
  for (const std::vector<int>& order : graph.modification_order) {
    memory.push_back(order.empty() ? 0 : written[order.back()]);
  }
  return outcome_text(program, read, memory);
}

struct Enumeration {
  void visit(const Graph& graph) {
    if (!seen.insert(graph).second) return;
    bool finished = true;
    for (int thread = 0; thread < std::ssize(program); ++thread) {
      if (graph.threads[thread].size() == program[thread].size()) continue;
      finished = false;
      std::vector<Graph> next = semantics == Semantics::kAxioms
                                    ? axiomatic_extensions(program, graph, thread)
                                    : model_extensions(program, steps, thread);
      if (semantics == Semantics::kModelNewest) next.resize(1);
      for (int alternative = 0; alternative < std::ssize(next); ++alternative) {
        steps.push_back({thread, alternative});
        visit(next[alternative]);
        steps.pop_back();
      }
    }
    if (finished) outcomes.insert(outcome_of(program, graph));
  }

  const Threads& program;
  Semantics semantics;
  std::vector<GraphStep> steps = {};
  std::set<Graph> seen = {};
  std::set<std::string> outcomes = {};
};

}  // namespace

int event_name(const Threads& program, int thread, int index) {
  for (int earlier = 0; earlier < thread; ++earlier) {
    index += static_cast<int>(program[earlier].size());
  }
  return index;
}

Graph empty_graph(const Threads& program) {
  Graph graph;
  graph.threads.resize(program.size());
  return graph;
}

std::vector<Graph> model_extensions(const Threads& program, std::vector<GraphStep> steps,
                                    int thread, bool forget) {
  static Runner runner;  // Reused, as the engine reuses its own.
  std::vector<Graph> graphs;
  steps.push_back({thread, 0, forget});
  do {
    graphs.push_back(runner.run(program, steps));
  } while (++steps.back().alternative < runner.offered());
  return graphs;
}

std::set<std::string> all_outcomes(const Threads& program, Semantics semantics) {
  Enumeration enumeration{program, semantics};
  enumeration.visit(empty_graph(program));
  return enumeration.outcomes;
}

}  // namespace linsift::scheduler
