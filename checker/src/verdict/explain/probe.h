// Probe: asks whether slices are legal, within what is left of an explanation's budget.
#pragma once

#include <cstdint>
#include <optional>

#include "decide/slice.h"
#include "decide/solver.h"

namespace linsift::checker {

class Probe {
 public:
  Probe(const Specification& specification, const Budget& budget)
      : solver_(specification), budget_(budget) {}

  // Gives up on a slice that is hard, and on all once the budget is spent. An explanation asks many
  // questions, and can do without most answers.
  Verdict operator()(const Slice& slice) {
    if (spent()) return Verdict::kUnknown;
    Budget own = budget_;
    solver_.solve(slice.part(), {.monitors = true, .stall_limit = kStallLimit}, own, decision_);
    budget_.steps = own.steps;
    if (decision_.verdict == Verdict::kUnknown) ++failures_;
    return decision_.verdict;
  }
  bool rejects(const Slice& slice) { return (*this)(slice) == Verdict::kNotLinearizable; }
  bool spent() { return failures_ >= kMostFailures || !budget_.allows(0); }

 private:
  static constexpr std::uint64_t kStallLimit = 1 << 16;
  static constexpr int kMostFailures = 24;

  Solver solver_;
  Budget budget_;
  Decision decision_;
  int failures_ = 0;
};

}  // namespace linsift::checker
