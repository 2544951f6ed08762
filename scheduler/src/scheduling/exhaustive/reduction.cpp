// Finds races between steps, and reverses them.
#include "exhaustive/reduction.h"

#include <algorithm>
#include <functional>

#include "strategies/thread_set.h"

namespace linsift::scheduler {

void Reduction::add(const Steps& steps, StepIndex index, Tree& tree) {
  const Step& step = steps[index];
  StepIndex* clock = clocks_.begin_row(steps, index);
  steps.for_each_enabler(index, [&](StepIndex enabler) { clocks_.join(clock, enabler); });

  if (tree.picks_of(ChoiceKind::kRead) + tree.picks_of(ChoiceKind::kPlace) == 1 &&
      could_overtake_store(steps, index)) {
    tree.forgo(ChoiceKind::kRead);
    tree.forgo(ChoiceKind::kPlace);
  }

  if (step.patient) overtake_holder(steps, index, tree);

  // Only a thread's latest conflicting step can race, and only if no later one hides it.
  races_.clear();
  for (int thread = 0; thread < steps.threads; ++thread) {
    StepIndex other = steps.last[thread];
    while (other > clock[thread] && !steps[other].footprint.conflicts(step.footprint)) {
      other = steps[other].previous;
    }
    if (other > clock[thread]) races_.push_back(other);
  }
  std::sort(races_.begin(), races_.end(), std::greater());
  for (StepIndex& other : races_) {
    if (other > clock[steps[other].thread]) {
      clocks_.join(clock, other);
    } else {
      other = kNoStep;
    }
  }
  clock[step.thread] = index;
  for (const StepIndex other : races_) {
    if (other == kNoStep || (step.patient && steps[other].unlock == step.lock)) continue;
    reverse(steps, other, index, tree);
  }
}

// To go ahead of an unlock, a patient step must go ahead of the lock before it too. So that is the
// race to reverse. The clock must hold no conflict yet.
void Reduction::overtake_holder(const Steps& steps, StepIndex index, Tree& tree) const {
  for (StepIndex other = index - 1; other >= 0; --other) {
    if (steps[other].lock != steps[index].lock || steps[other].futile) continue;
    if (other > clocks_[index][steps[other].thread]) reverse(steps, other, index, tree);
    return;
  }
}

// Whether a step of another thread, later than `after`, is ordered before `step`.
bool Reduction::follows_any(const Steps& steps, StepIndex step, StepIndex after) const {
  for (int thread = 0; thread < steps.threads; ++thread) {
    if (thread != steps[step].thread && clocks_[step][thread] > after) return true;
  }
  return false;
}

// The reversed execution runs the steps that do not depend on `earlier`, then `later`. Any of them
// that follows none of the others can start it.
void Reduction::reverse(const Steps& steps, StepIndex earlier, StepIndex later, Tree& tree) const {
  if (tree.pruning() == Pruning::kWithinBound) return tree.want(earlier, tree.allowed_at(earlier));
  const int loser = steps[earlier].thread;
  const int winner = steps[later].thread;
  const auto independent = [&](StepIndex step) { return clocks_[step][loser] < earlier; };

  bool anything_between = false;
  ThreadSet starters = 0;
  ThreadSet leading_to_later = 0;
  for (StepIndex step = earlier + 1; step < later; ++step) {
    if (!independent(step) || steps[step].futile) continue;
    anything_between |= !steps[step].footprint.empty();
    if (!steps.is_first_after(step, earlier) || follows_any(steps, step, earlier)) continue;
    starters |= only(steps[step].thread);
    if (clocks_[later][steps[step].thread] >= step) leading_to_later |= only(steps[step].thread);
  }
  if ((starters & tree.covered_at(earlier)) != 0) return;

  if (steps.is_first_after(later, earlier) && !follows_any(steps, later, earlier)) {
    // Going first, `later` may do something else (a compare-exchange now succeeds, and its
    // operation returns), and so conflict with the steps between after all.
    const bool may_differ =
        steps[later].futile || steps[earlier].footprint.can_affect(steps[later].footprint);
    bool starts = !anything_between || !may_differ;
    if (const Footprint* known = starts ? nullptr : tree.known_step(earlier, winner)) {
      starts = true;
      for (StepIndex step = earlier + 1; starts && step < later; ++step) {
        starts = !independent(step) || !known->conflicts(steps[step].footprint);
      }
    }
    if (starts) starters = only(winner);
  }
  if ((starters & tree.covered_at(earlier)) != 0) return;

  const ThreadSet allowed = tree.allowed_at(earlier);
  for (const ThreadSet& best : {starters & only(winner), leading_to_later, starters}) {
    if ((best & allowed) != 0) return tree.want(earlier, only(lowest(best & allowed)));
  }
  tree.want(earlier, allowed);
}

// Weak memory lets a step read, or land, before the latest store to its location. If the step could
// simply have run before that store, the reversal of their race already covers those choices, and
// judges them by real time, which is the stricter test. The clock must hold no conflict yet.
bool Reduction::could_overtake_store(const Steps& steps, StepIndex index) const {
  const Step& step = steps[index];
  if (!step.pivot) return false;
  const Touch& access = step.footprint.touches()[*step.pivot];
  for (StepIndex other = index - 1; other >= 0; --other) {
    const Footprint& footprint = steps[other].footprint;
    if (footprint.has(Mark::kBarrier)) break;
    for (const Touch& touch : footprint.touches()) {
      if (!overlap(touch, access)) continue;
      // Each such move must bring the execution nearer to coherence order, or two executions could
      // each be dropped for the other.
      if (!steps[other].in_order) return false;
      if (!touch.writes) continue;
      return !touch.hidden && touch.begin == access.begin && touch.end == access.end &&
             other > clocks_[index][steps[other].thread];
    }
  }
  return false;
}

}  // namespace linsift::scheduler
