// Plan: a task's work as a sequence of numbered units.
//
// A unit depends on its number and the flags alone, and not on who runs it or what ran before. So
// any number of jobs finds the same first failure, and shards are disjoint and together complete.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "execution/schedule.h"
#include "exhaustive/exhaustive.h"
#include "explore/task.h"
#include "scenario/enumeration.h"
#include "strategies/search.h"

namespace linsift::checker {

struct Unit {
  Scenario scenario;
  bool admissible = true;  // If not, there is nothing to run.
  scheduler::Settings settings;
  // For sampling.
  scheduler::SearchKind kind = scheduler::SearchKind::kRandom;
  std::uint64_t seed = 0;
  std::uint64_t executions = 0;
  // For exhaustive search.
  scheduler::Part part;
  double share_before = 0;      // Of the enumerated scenarios.
  bool sampled_values = false;  // As in Alphabet.
};

class Plan {
 public:
  virtual ~Plan() = default;
  // This shard's unit `number`, or false if it has fewer. Numbers must ascend. What the user's
  // generators and model throw is passed on.
  virtual bool fetch(std::uint64_t number, Unit& unit) = 0;
};

struct Quota {
  std::optional<std::uint64_t> executions;  // When sampling, of all shards together.
  std::optional<std::uint64_t> work;        // Keeps the default short where executions are long.
};

Quota budget_of(const Task& task);

// What the flags fix. Sampling varies the switch points and the heap.
scheduler::Settings settings_of(const Task& task);

// The task must outlive them.
std::unique_ptr<Plan> plan_sampling(const Task& task);
std::unique_ptr<Plan> plan_exhaustive(const Task& task);

// Of the scenarios that exhaustive search enumerates.
Extent extent_of(const Options& options);
bool tries_every_order(const Definition& definition);

// Into how many units a shard splits its part of a fixed scenario, in exhaustive search.
std::uint32_t split_of(const Options& options);

}  // namespace linsift::checker
