// A task is one search of one test, and its plan is that work as a sequence of numbered units.
//
// A unit depends on its number and the flags alone, and not on who runs it or what ran before. So
// any number of jobs finds the same first failure, and shards are disjoint and together complete.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <vector>

#include "execution/schedule.h"
#include "exhaustive/exhaustive.h"
#include "linsift/options.h"
#include "results/scenario.h"
#include "scenario/definition.h"
#include "strategies/search.h"

namespace linsift::checker {

struct Task {
  bool exhaustive() const { return options.mode == Mode::kExhaustive; }

  const Definition& definition;
  Options options;
  std::vector<Scenario> fixed;  // They come first.
  bool generates = false;       // Whether others follow.
  // The rest is for simulated threads.
  scheduler::Settings settings = {};          // Sampling varies the switch points and the heap.
  std::vector<scheduler::Choice> guide = {};  // Of an older release: see GuidedSearch.
  bool note_sites = false;
  std::uint64_t budget_divisor = 1;  // Of the default budget.
  bool isolated = false;             // Each execution gets a process of its own.
};

struct Unit {
  Scenario scenario;
  bool admissible = true;  // If not, there is nothing to run.
  std::uint64_t seed = 0;
  std::uint64_t executions = 0;  // Exhaustive search has no such count.
  // The rest is for simulated threads.
  scheduler::Settings settings = {};
  scheduler::SearchKind kind = scheduler::SearchKind::kRandom;
  bool guided = false;
  scheduler::Part part = {};
  double share_before = 0;      // Of the space of an exhaustive search: that of earlier units,
  double share = 0;             // and its own.
  bool sampled_values = false;  // As in Alphabet.
};

class Plan {
 public:
  virtual ~Plan() = default;
  // This shard's unit `number`, or false if it has fewer. Numbers must ascend. What the user's
  // generators and model throw is passed on.
  virtual bool fetch(std::uint64_t number, Unit& unit) = 0;
};

using Deadline = std::optional<std::chrono::steady_clock::time_point>;

struct Quota {
  std::optional<std::uint64_t> executions = {};  // When sampling, of all shards together.
  std::optional<std::uint64_t> work = {};  // Keeps the default short where executions are long.
  Deadline deadline = {};
};

}  // namespace linsift::checker
