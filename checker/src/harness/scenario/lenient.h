// LenientJudge: whether a history under weak memory did what no contract allows, by losing,
// duplicating, inventing or tearing an item.
//
// It forgets all order within the parallel part, and lets an operation that only looks see any
// state which that part could have reached. So a stale "empty" or "full" passes, as does any
// reordering. A queue or a stack is judged as a bag. Whatever it rejects is not linearizable.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <set>
#include <span>
#include <vector>

#include "linsift/any_model.h"
#include "linsift/history.h"
#include "models/specification.h"
#include "scenario/definition.h"

namespace linsift::checker {

class LenientJudge {
 public:
  // `model` is Judge::model(). The definition must outlive it.
  LenientJudge(const Definition& definition, const AnyModel& model);

  // `history` is from build_history(), with may_fail settled. One that takes too many steps to
  // decide is accepted, and so is one in whose strange orders the model throws.
  bool accepts(const History& history);
  // How many steps of the model that took.
  std::uint64_t steps() const { return steps_; }

 private:
  struct BoundCall {
    Call call;
    bool optional = false;  // It may have had no effect, whatever the state.
  };

  bool decide(const History& history);
  BoundCall bind(const Operation& operation);
  std::set<State> run_in_any_order(std::span<const BoundCall> calls, const std::set<State>& starts,
                                   bool parallel);

  const Definition& definition_;
  AnyModel declared_;
  AnyModel relaxed_;
  std::unique_ptr<Machine> machine_;
  std::uint64_t steps_ = 0;
};

}  // namespace linsift::checker
