// Runner: runs one execution of a scenario and judges it, in this process or in a fresh fork.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "execution/engine.h"
#include "results/findings.h"
#include "scenario/notation.h"

namespace linsift::checker {

enum class RunStatus : std::uint8_t {
  kPassed,
  kFailed,
  // Nothing was checked.
  kAbandoned,      // By the strategy.
  kCutOff,         // By the step limit.
  kCutOffWaiting,  // The same, but only operations that were right to wait were still running.
  kUnchecked,      // It cannot be simulated or decided, or its process was lost.
  kBadInput,       // The user's model threw, or refused an argument.
};

// What a failure's report needs beyond the verdict.
struct Details {
  Evidence evidence;                      // With no schedule text.
  std::optional<scheduler::Trace> trace;  // These two on request.
  std::optional<Explanation> explanation;
};

struct Run {
  bool fails_as(FailureKind wanted) const { return status == RunStatus::kFailed && kind == wanted; }

  RunStatus status = RunStatus::kPassed;
  FailureKind kind = FailureKind::kNotLinearizable;  // If it failed.
  std::string message;                               // A phrase, if it did not pass.
  Outcomes outcomes;
  const scheduler::Execution* execution = nullptr;
  std::uint64_t fingerprint = 0;  // Of its accesses, results and outcomes.
  // Stands in for the time that it took, so that budgets are the same on any machine. A unit is
  // about one simulated access.
  std::uint64_t work = 0;
};

// What the executions so far have shown of the code, whatever their verdicts.
struct Remarks {
  void add(const Remarks& other);

  scheduler::Audit audit;
  std::vector<scheduler::AtomicSite> sites;
  std::uint64_t suppressed_races = 0;
};

struct RunRequest {
  bool steps = false;    // Execution::step_fingerprints.
  bool report = false;   // The optional parts of Details.
  bool sites = false;    // That the atomic operations which it reaches be noted.
  bool remarks = false;  // That a run in a fork count towards remarks(), which is slow.
  std::uint32_t break_at = 0;
  bool race = false;  // One is expected, so the execution is repeated until it shows.
};

class Runner {
 public:
  virtual ~Runner() = default;

  virtual void load(const Scenario& scenario) = 0;
  // The result stands until the next run.
  virtual const Run& run(const scheduler::Settings& settings, scheduler::Strategy& strategy,
                         const RunRequest& request) = 0;
  // Of the last run, which must have failed.
  virtual Details details() = 0;
  virtual Remarks remarks() = 0;
};

// An execution that can be run again.
struct Sample {
  Scenario scenario;
  scheduler::Schedule schedule;
  std::uint64_t fingerprint = 0;
};

}  // namespace linsift::checker
