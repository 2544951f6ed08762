// Failure: one failing execution, with all that a report tells of it. It is plain data, so that it
// can be carried out of a worker.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "execution/end.h"
#include "execution/trace.h"
#include "explain/explain.h"
#include "explain/hint.h"
#include "linsift/detail/erased.h"
#include "linsift/history.h"
#include "results/advice.h"
#include "results/scenario.h"
#include "text/quantity.h"

namespace linsift::checker {

using histories::counted;
using histories::grouped;

using FailureKind = scheduler::End;  // One for which is_failure() holds.

constexpr bool is_hang(FailureKind kind) {
  return kind == FailureKind::kDeadlock || kind == FailureKind::kLivelock;
}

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
  std::vector<detail::Returns> returns_by_name;  // By index in History::names.
  std::optional<Hint> hint;                      // Only if the whole test passed with it.
  std::string refutation;  // Or how the test failed with the contract that this history suggests.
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
  std::string output;  // The end of what an unchanged program printed.
  bool weak_memory = false;
  std::optional<OrderAdvice> cure;  // For its own scenario.
  SavedFiles saved;
  Presentation shown;
};

}  // namespace linsift::checker
