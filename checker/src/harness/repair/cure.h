// Finds the least strengthening of memory orders under which some failing scenarios pass.
//
// Each failing execution is run again under ever stronger orders, for as long as it still fails.
// Stronger orders only take executions away, so any cure has one of the raises that were left: that
// is the execution's demand. The least orders that meet all demands are then searched for a new
// failure, until none is found. So only the last candidate costs a whole search.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "campaign/tally.h"
#include "campaign/task.h"
#include "repair/orders.h"

namespace linsift::checker {

// All that is known so far. It is plain data, so that a worker can carry on from it.
struct Cure {
  enum class Outcome : std::uint8_t {
    kUndecided,  // The work ran out, or the worker was lost.
    kFound,
    kNone,  // The last of `failures` fails with every order seq_cst, and no fence helps.
  };

  std::vector<Sample> failures;  // Callers may add to these.
  std::size_t studied = 0;       // How many of them `demands` covers.
  OrderSpace space;
  std::vector<Demand> demands;
  std::optional<scheduler::AddedFence> fence;  // Tried only where no orders will do.
  std::vector<scheduler::AddedFence> spent_fences;

  Outcome outcome = Outcome::kUndecided;
  std::vector<scheduler::Mutation> changes;          // If found.
  std::uint64_t executions = 0;                      // That passed with them.
  FailureKind kind = FailureKind::kNotLinearizable;  // If none: how that one fails,
  bool reordered = false;  // and whether it has a stale read or an early store all the same.
};

// Works on in a worker. `effort` is the work of one search of a candidate, in units of Run::work.
void seek_cure(const Task& task, std::uint64_t effort, Cure& cure);

}  // namespace linsift::checker
