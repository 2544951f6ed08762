// Reduction: source-set dynamic partial-order reduction (Abdulla, Aronis, Jonsson and Sagonas).
//
// It orders the steps of an execution by their conflicts. Two conflicting steps with nothing
// between them in that order race: had the later one gone first, the execution would differ. For
// each race it makes sure that the tree tries, before the earlier step, a thread that leads there.
#pragma once

#include <vector>

#include "exhaustive/steps.h"
#include "exhaustive/tree.h"

namespace linsift::scheduler {

class Reduction {
 public:
  // Step `index`, the tree's last, is complete. All before it have been added.
  void add(const Steps& steps, StepIndex index, Tree& tree);
  const StepClocks& clocks() const { return clocks_; }

 private:
  void reverse(const Steps& steps, StepIndex earlier, StepIndex later, Tree& tree) const;
  void overtake_holder(const Steps& steps, StepIndex index, Tree& tree) const;
  bool follows_any(const Steps& steps, StepIndex step, StepIndex after) const;

  StepClocks clocks_;             // By step and thread: the last step ordered before it, or itself.
  std::vector<StepIndex> races_;  // Of the step being added.
};

}  // namespace linsift::scheduler
