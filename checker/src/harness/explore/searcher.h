// The worker's side of a campaign: it claims units, runs them, and reports on each.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "explore/runner.h"
#include "explore/task.h"
#include "workers/worker.h"

namespace linsift::checker {

// Why a campaign cannot just go on.
struct Stop {
  enum class Why : std::uint8_t {
    kFailure,       // Not yet confirmed.
    kMismatch,      // The same choices led to something else.
    kCrash,         // A worker died outside an execution.
    kInconclusive,  // These two are final.
    kBadInput,
  };

  Why why = Why::kFailure;
  FailureKind kind = FailureKind::kNotLinearizable;
  std::string message;
  Sample sample;
};

struct Counts {
  void add(const Counts& other);

  std::uint64_t executions = 0;  // That were checked.
  std::uint64_t pruned = 0;
  std::uint64_t cut_off = 0;
  std::uint64_t cut_off_waiting = 0;
  std::uint64_t work = 0;
  std::uint64_t accesses = 0;
  std::uint32_t threads = 0;  // The most in one scenario, like the next.
  std::uint32_t actions = 0;
  std::uint32_t kinds = 0;  // A bit for each SearchKind that ran.
  // Of exhaustive search. See scheduler::Coverage.
  bool incomplete = false;
  bool plain_switches = false;
  bool assumed_fairness = false;
  bool sampled_values = false;
};

struct Tally {
  std::uint64_t unit = 0;
  bool past_end = false;  // The plan has no such unit.
  Counts counts;
  std::uint64_t scenario_hash = 0;
  double share = 0;         // Of the unit, that exhaustive search covered.
  double share_before = 0;  // As in Unit.
  Outcomes outcomes;
  std::string cut_off;  // What became of the execution that was, if one was.
  std::optional<Stop> stop;
};

// A message from a worker. Only its last one has remarks and a sample.
struct Dispatch {
  std::vector<Tally> tallies;
  Remarks remarks;
  std::optional<Sample> sample;  // Of an execution that passed.
};

// Shared by a campaign and its workers. What is read at each execution has a cache line to itself.
struct Board {
  alignas(64) std::atomic<std::uint64_t> end;  // No unit from this one on is needed.
  std::atomic<std::uint64_t> merged_executions;
  alignas(64) std::atomic<std::uint64_t> next;  // The first unit that nobody has claimed.
  std::atomic<std::uint64_t> executions;        // Roughly, for the progress line.
};

using Deadline = std::optional<std::chrono::steady_clock::time_point>;

// `current` is kept at the unit in hand.
void search_units(const Task& task, Deadline deadline, Board& board,
                  std::atomic<std::uint64_t>& current, Channel& parent);

}  // namespace linsift::checker
