// Campaign: forks the workers of a task, and merges their reports in the order of the units.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "absl/container/flat_hash_set.h"
#include "explore/searcher.h"
#include "explore/task.h"

namespace linsift::checker {

// Scenarios are counted up to this, so that memory stays flat.
inline constexpr std::size_t kMaxScenariosCounted = 100'000;

// Of the units before `next`.
struct Totals {
  std::uint64_t next = 0;
  bool reached_end = false;  // Of the plan.
  Counts counts;
  Outcomes outcomes;
  std::string cut_off;                           // As in Tally, for one such execution.
  absl::flat_hash_set<std::uint64_t> scenarios;  // Their hashes.
  double share = 0;  // What exhaustive search covered of the fixed scenarios, or of the others.
  Remarks remarks;
  std::optional<Sample> sample;
};

struct Halt {
  std::uint64_t unit = 0;
  Stop stop;
};

// Goes on from `totals.next` until the plan or the budget ends, the user interrupts, or a unit
// stops it. Only a failure's unit is merged of those that do.
std::optional<Halt> run_campaign(const Task& task, Deadline deadline, Totals& totals);

}  // namespace linsift::checker
