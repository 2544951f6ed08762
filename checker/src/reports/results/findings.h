// What running one test found: what the harness hands back, and the reports render.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "execution/limits.h"
#include "results/coverage.h"
#include "results/failure.h"
#include "results/mutant.h"

namespace linsift::checker {

// How often observe() was given each text.
using Outcomes = std::map<std::string, std::uint64_t>;

enum class TestStatus : std::uint8_t { kPassed, kFailed, kInconclusive };

// The schedule of an execution that ran into the step limit.
struct CutOff {
  std::string text = {};
  std::string path = {};  // Empty until it is saved.
};

struct Findings {
  TestStatus status = TestStatus::kInconclusive;
  std::uint64_t executions = 0;  // That were checked, shrinking left out.
  // A phrase in lower case, with no timing. For a pass, what was explored: "20,000 executions of
  // 310 scenarios". If inconclusive, why.
  std::string summary;
  std::vector<scheduler::LimitHit> limits;  // That came into play.
  std::vector<std::string> notes;           // Sentences, printed a line each whatever the status.
  Outcomes outcomes;
  std::optional<bool> complete;  // These two in exhaustive mode.
  std::optional<std::uint64_t> pruned;
  std::optional<std::uint32_t> calls;  // Every client of so many was covered, within the bounds.
  std::optional<std::uint64_t>
      estimate;  // Of the executions that the search needs, made before it.
  std::optional<std::uint64_t> overlapped;  // On real threads: executions in which operations did.
  std::optional<std::uint64_t> suppressed_races;
  std::optional<CodeCoverage> coverage;  // Of a search on simulated threads.
  std::optional<MutationRun> mutation;
  std::optional<CutOff> cut_off;
  std::optional<Failure> failure;  // Exactly if it failed.
  // Each is present if its flag was given.
  std::optional<std::vector<Failure>> further_failures;
  std::optional<OrderAdvice> repair;
  std::optional<OrderAdvice> weakest;
};

// What `linsift merge` needs to tell that shards belong together, and that none is missing.
struct ShardLabel {
  int index = 1;
  int count = 1;
  std::string binary;
  std::string flags;
  std::optional<std::size_t> tests = {};  // How many the same command runs.
};

struct TestRun {
  std::string test;
  scheduler::SourceLine declared;
  std::uint64_t seed = 0;
  double seconds = 0;
  bool refused = false;  // Bad usage or bad input. The findings are inconclusive, and say why.
  Findings findings;
  std::optional<ShardLabel> shard;
};

// Each once.
std::vector<std::string> limit_names(const Findings& findings);

// "passed", "failed" or "inconclusive".
std::string status_text(const TestRun& run);

// 2 outranks 1, and 1 outranks 3.
int exit_code(std::span<const TestRun> runs);

}  // namespace linsift::checker
