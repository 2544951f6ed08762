// What running one test found: what a driver hands back, the report renders and the outputs print.
// All of it is plain data, which process/message.h can carry out of a worker.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "execution/trace.h"
#include "explain/explain.h"
#include "explain/hint.h"
#include "linsift/history.h"
#include "scenario/judge.h"
#include "scenario/scenario.h"

namespace linsift::checker {

enum class FailureKind : std::uint8_t {
  kNotLinearizable,
  kDataRace,
  kDeadlock,
  kLivelock,
  kCrash,
  kAssertion,
  kException,
  kInvariant,
  kUseAfterFree,
  kDoubleFree,
  kObstruction,
};

// "not-linearizable", and back.
std::string_view name_of(FailureKind kind);
std::optional<FailureKind> failure_kind_named(std::string_view name);

// One failing execution.
struct Evidence {
  std::string message;  // A phrase, raw. May be empty if the history says it all.
  Scenario scenario;
  std::vector<Observed> observed;  // By action number. It may stop short.
  History history;                 // Of those that were called, in order, with may_fail settled.
  std::optional<std::uint32_t> preemptions;  // Unknown on real threads.
  std::string schedule;                      // The text of its schedule file, if it has one.
  int thread = -1;                           // The one that failed, if any did.
};

// How often the shrunk scenario failed on real threads.
struct FailureRate {
  std::uint64_t failures = 0;
  std::uint64_t rounds = 0;
};

// Filled in by the harness, once the driver has returned; a path is empty if nothing was saved. A
// driver that replayed a file sets `schedule`, which is then not saved again.
struct SavedFiles {
  std::string schedule;
  std::string history;
  std::string page;
  std::string original;  // The schedule before shrinking or, on real threads, the history.
  std::string error;     // Why --out could not be written.
};

// What the report needs of the test and its flags. The harness fills it in too.
struct Presentation {
  std::string test;
  std::string model;     // "queue(2)", "custom", or empty for none.
  std::string scenario;  // As text, like the next. Empty for a program.
  std::string original_scenario;
  std::vector<std::string> calls;  // By action number, as the scenario has them: `try_push(1)`.
  std::vector<detail::Returns> returns;  // By action number.
  std::vector<std::uint32_t> actions;    // The action number of each operation of the history.
  std::optional<Hint> hint;
  std::vector<std::string> command;  // That replays it or, on real threads, tries again. Unquoted.
};

struct Failure {
  FailureKind kind = FailureKind::kNotLinearizable;
  Evidence shrunk;
  std::optional<Evidence> original;  // If shrinking changed anything.
  // The rest is of `shrunk`. With a model, the harness explains an illegal history if the driver
  // has not; with none only a worker can, through Judge::explain().
  std::optional<Explanation> explanation;
  std::optional<scheduler::Trace> trace;
  std::optional<FailureRate> rate;
  bool weak_memory = false;
  SavedFiles saved;
  Presentation shown;
};

enum class TestStatus : std::uint8_t { kPassed, kFailed, kInconclusive };

struct Findings {
  TestStatus status = TestStatus::kInconclusive;
  std::uint64_t executions = 0;  // That were checked, shrinking left out.
  // A phrase in lower case, with no timing. For a pass, what was explored: "20,000 executions of
  // 310 scenarios". If inconclusive, why. The harness adds that there was no model.
  std::string summary;
  std::vector<std::string> notes;  // Sentences, printed a line each whatever the status.
  std::string appendix;            // Lines that are safe to print, and printed last as they are.
  std::map<std::string, std::uint64_t> outcomes;
  std::optional<bool> complete;  // These two in exhaustive mode.
  std::optional<std::uint64_t> pruned;
  std::map<std::string, std::string> json;  // Further keys, each value as JSON text on one line.
  std::optional<Failure> failure;           // Exactly if it failed.
};

// 1,234,567, and "1 execution" or "2 executions".
std::string grouped(std::uint64_t number);
std::string counted(std::uint64_t number, std::string_view noun);

}  // namespace linsift::checker
