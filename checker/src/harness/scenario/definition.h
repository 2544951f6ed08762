// Definition: a Test or a Program with its types erased.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "execution/end.h"
#include "execution/schedule.h"
#include "linsift/any_model.h"
#include "linsift/detail/erased.h"
#include "linsift/options.h"

namespace linsift::checker {

struct OperationDefinition {
  std::string name;        // In scenario text.
  std::string model_name;  // In histories. The same, but for .as().
  std::string role;        // Empty for none.
  std::shared_ptr<detail::Body> body;
  std::vector<std::shared_ptr<const detail::Domain>> domains;  // Null for gen::unique().
  detail::Returns returns = detail::Returns::kNothing;
  int weight = 1;  // With 0 it appears only in scenarios that the user wrote.
  bool may_fail = false;
  bool unchecked = false;
  bool blocking = false;
  bool no_effect = false;  // The model is not shown it.
};

// What tells one failure from another: see explore/symptoms.h.
struct Symptom {
  scheduler::End kind = scheduler::End::kFinished;
  std::vector<std::string> marks = {};  // Sorted.
};

using Routines = std::vector<std::shared_ptr<detail::Routine>>;

// A program or a test case that was not written for linsift.
struct Unchanged {
  std::vector<std::string> arguments;  // What a command needs, after its flags, to run just this.
  std::function<void()> select = {};   // Called before any of its workers starts.
  std::uint64_t overhead = 0;          // The work of its framework in each execution.
};

struct Definition {
  bool is_program() const { return program != nullptr; }

  std::string name;
  std::shared_ptr<detail::Routine> program;
  std::optional<Unchanged> unchanged;
  std::shared_ptr<detail::Factory> factory;
  std::vector<OperationDefinition> operations;
  std::optional<AnyModel> model;
  Routines invariants;
  Routines on_thread_start;
  Routines on_thread_end;
  std::vector<std::string> scenarios;  // As text. See fixed_scenarios().
  Options options;                     // The test's defaults, before flags.
  std::string file;                    // Where the user declared it.
  int line = 0;
  // What --keep-going has listed. An execution that ends in such a failure counts as passed, and
  // one with such a race goes on.
  std::vector<Symptom> known_failures;
  std::vector<scheduler::KnownRace> known_races;
};

}  // namespace linsift::checker
