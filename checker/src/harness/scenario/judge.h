// Judge: turns what a scenario's actions did into a history, and decides it against the test's
// model or, with none, against the container itself run on one thread.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "decide/checker.h"
#include "explain/explain.h"
#include "linsift/any_model.h"
#include "linsift/history.h"
#include "linsift/value.h"
#include "scenario/definition.h"
#include "scenario/notation.h"

namespace linsift::checker {

// Fills `history`, whose memory is reused, with the actions that were called, in the order of their
// numbers; `observed` is by number, and may stop short. Names are the model's. If `asleep`, the
// blocking ones that did not return are marked blocked. It has no edges, and may_fail is not
// settled yet.
void build_history(const Definition& definition, const Scenario& scenario,
                   std::span<const Observed> observed, bool asleep, History& history);

// What the model is shown of a history from build_history(): all but the .no_effect() operations.
struct Judged {
  Judged(const Definition& definition, const History& whole);

  History history;
  std::vector<std::uint32_t> sources;  // The index in `whole` of each operation.
};

// Runs `actions` as the before part of an otherwise empty scenario, with the thread hooks but no
// invariant. It gives their results; fewer, if one of them did not return.
using RunAlone = std::function<std::vector<Value>(const Actions& actions)>;

enum class Ruling : std::uint8_t {
  kLegal,
  kNotLinearizable,
  kDeadlock,   // The finished operations are legal, but a blocked one could go on.
  kUndecided,  // Not checked: see reason().
};

// For a history of so many operations.
Settings judging_budget(const Definition& definition, std::size_t operations);

class Judge {
 public:
  // `alone` is used only if the test has no model. The definition must outlive the judge.
  Judge(const Definition& definition, RunAlone alone);
  ~Judge();

  // `history` is from build_history() for `scenario`, with any edges added. This settles its
  // may_fail. The budget is a count of steps, so the ruling is the same on any machine. An error
  // is the user's: a model that threw, or that refuses an argument.
  absl::StatusOr<Ruling> rule(History& history);
  const std::string& reason() const;
  // Decision::witness of the last ruling, if that was kLegal. It has the .no_effect() operations
  // too.
  const std::vector<std::uint32_t>& witness() const;

  // Why a history that rule() has seen is illegal. Nothing if it is not.
  std::optional<Explanation> explain(const History& history);

  // The test's model or, with none, the one that calls `alone`.
  const AnyModel& model() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace linsift::checker
