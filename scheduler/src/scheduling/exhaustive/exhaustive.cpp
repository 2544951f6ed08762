// The exhaustive strategy. It walks the Tree, one path an execution, and hands each new step to the
// reduction and to the check for plain races.
#include "exhaustive/exhaustive.h"

#include <utility>

#include "exhaustive/fairness.h"
#include "exhaustive/loop_choices.h"
#include "exhaustive/plain_races.h"
#include "exhaustive/recorder.h"
#include "exhaustive/reduction.h"
#include "exhaustive/tree.h"
#include "linsift/random.h"
#include "strategies/thread_set.h"

namespace linsift::scheduler {
namespace {

// Parts must agree on which accesses switch, and cannot talk. So each begins with the same random
// executions, which find all but the rarest plain races and loops.
constexpr int kPilotRuns = 300;

Pruning pruning_for(const ExhaustiveOptions& options) {
  if (!options.reduce) return Pruning::kNone;
  if (!options.preemptions) return Pruning::kSourceSets;
  // The weak model leaves out stale reads that another interleaving gives, at any cost.
  return options.settings.weak_memory ? Pruning::kNone : Pruning::kWithinBound;
}

class Explorer final : public Exhaustive {
 public:
  explicit Explorer(const ExhaustiveOptions& options)
      : options_(options),
        settings_(options.settings),
        pilots_left_(options.part.count > 1 && !settings_.plain_switches ? kPilotRuns : 0),
        recorder_(options.settings.plain_switches, pruning_for(options) == Pruning::kSourceSets),
        tree_(pruning_for(options), part()) {}

  bool traces() const override { return true; }
  const Settings& settings() const override { return settings_; }
  bool restarted() const override { return restarted_; }
  bool counted() const override { return counted_; }

  Coverage coverage() const override {
    Coverage coverage = coverage_;
    coverage.limits.add(loops_.limits());
    coverage.plain_switches = settings_.plain_switches;
    coverage.complete = exhausted_ && coverage.cut_short == 0 && !coverage.diverged_at;
    coverage.share = coverage.complete ? 1 : must_restart_ ? 0 : tree_.share();
    return coverage;
  }

  bool start() override {
    if (exhausted_) return false;
    restarted_ = std::exchange(must_restart_, false);
    if (restarted_) restart();
    stop_ = Stop::kNone;
    preemptions_ = 0;
    values_ = 0;
    spinning_ = 0;
    redundant_ = false;
    fairness_.reset();
    recorder_.begin_execution();
    return begin_step({.enabled = only(0)}) == 0;
  }

  int pick_thread(const ThreadChoice& choice) override {
    if (recorder_.alone()) return lowest(choice.enabled);
    if (settings_.plain_switches && stays_in_step(choice)) return choice.current;
    end_step(choice, /*failed=*/false);
    if (stop_ == Stop::kNone && redundant_) stop_ = Stop::kRedundant;
    return stop_ == Stop::kNone ? begin_step(choice) : kAbandon;
  }

  int pick_value(const ValueChoice& choice) override {
    if (choice.kind == ChoiceKind::kLoop) {
      return static_cast<int>(recorder_.alone() ? LoopChoice::kRun
                                                : loops_.choice_for(choice.loop));
    }
    if (pilots_left_ > 0) return static_cast<int>(random_.below(2) * random_.below(choice.count));
    const int value = tree_.value(values_++, choice);
    if (value == kAbandon) stop_ = Stop::kDiverged;
    const bool weak = choice.kind == ChoiceKind::kRead || choice.kind == ChoiceKind::kPlace;
    if (weak && value > 0) recorder_.step().in_order = false;
    return value;
  }

  void on_access(int thread, const Access& access) override {
    if (stop_ != Stop::kNone) return;
    if (access.kind == AccessKind::kCall) fairness_.on_call(thread);
    // A spin that ends could have ended a turn sooner, to the same effect. That execution is run
    // too, since the write races with the spin's last read. Under a bound it may cost more.
    if (access.kind == AccessKind::kWake && has(spinning_, static_cast<int>(access.address))) {
      redundant_ = tree_.pruning() == Pruning::kSourceSets;
    }
    recorder_.add(access);
  }

  void on_loop(std::uint64_t loop, LoopLength length) override {
    if (recorder_.alone()) return;
    if (length == LoopLength::kSpin) {
      spinning_ |= only(recorder_.step().thread);
    } else {
      space_changed_ |= loops_.learn(loop, length);
    }
  }

  void learn(const Execution& execution) override {
    if (stop_ == Stop::kNone) {
      end_step({}, execution.end != End::kFinished && execution.end != End::kDeadlock);
      if (tree_.has_node(recorder_.index() + 1)) stop_ = Stop::kDiverged;
    }
    const bool pilot = pilots_left_ > 0;
    count(execution.end, pilot || !tree_.owned());
    const bool changed = std::exchange(space_changed_, false);
    ++runs_;
    if (stop_ == Stop::kDiverged) {
      // The very first run may differ from the rest, where a library sets itself up.
      must_restart_ = runs_ == 2 && options_.part.count == 1;
      exhausted_ = !must_restart_;
      if (exhausted_) coverage_.diverged_at = recorder_.index() + 1;
    } else if (pilot) {
      --pilots_left_;
      must_restart_ = true;
    } else if (changed || !races_.found().empty()) {
      // The other parts may not meet this race or loop, and so not divide the new space as this one
      // would.
      options_.part = {};
      must_restart_ = true;
    } else {
      exhausted_ = !tree_.advance();
    }
  }

 private:
  enum class Stop : std::uint8_t { kNone, kRedundant, kOtherPart, kDiverged };

  Part part() const { return pilots_left_ > 0 ? Part{} : options_.part; }

  void restart() {
    if (!races_.found().empty()) {
      recorder_.switch_at(races_.found());
      settings_.plain_switches = true;
      races_ = {};
    }
    tree_ = Tree(tree_.pruning(), part());
    coverage_ = {};
  }

  void count(End end, bool foreign) {
    counted_ = false;
    if (foreign || stop_ == Stop::kDiverged) return;
    if (stop_ != Stop::kNone) {
      ++coverage_.pruned;
    } else if (end == End::kStepLimit || end == End::kUnsupported) {
      ++coverage_.cut_short;
    } else {
      ++coverage_.executions;
      counted_ = true;
    }
  }

  // The engine now offers a switch at every plain access, but only those that race need one.
  bool stays_in_step(const ThreadChoice& choice) const {
    if (!choice.preemptible || choice.forced || options_.settings.plain_switches) return false;
    const Access& next = choice.pending[choice.current];
    return recorder_.hides(next) || (!recorder_.switched() && next.kind != AccessKind::kJoin);
  }

  int begin_step(const ThreadChoice& choice) {
    const StepIndex index = recorder_.index() + 1;
    ThreadSet allowed = choice.enabled & ~fairness_.held();
    if (allowed == 0) allowed = choice.enabled;
    if (allowed != choice.enabled) coverage_.limits.add("fairness");
    if (choice.preemptible && preemptions_ == options_.preemptions) allowed = only(choice.current);

    int thread = 0;
    if (tree_.has_node(index)) {
      thread = tree_.thread_at(index);
      if (tree_.allowed_at(index) != allowed) stop_ = Stop::kDiverged;
    } else {
      if (pilots_left_ > 0) allowed = only(pilot_pick(choice, allowed));
      // A thread that yields goes on first, so that one which never stops is noticed at once.
      ThreadChoice unyielding = choice;
      unyielding.yielding = false;
      thread = tree_.enter(allowed, unyielding);
      if (thread == Tree::kAllAsleep) stop_ = Stop::kRedundant;
      if (thread == Tree::kOtherPart) stop_ = Stop::kOtherPart;
    }
    if (stop_ != Stop::kNone) return kAbandon;

    preemptions_ += choice.preemptible && thread != choice.current ? 1 : 0;
    enabled_ = choice.enabled;
    recorder_.begin_step(thread, fresh(index));
    // It could run only once all the others had stopped.
    if (choice.forced) recorder_.step().joins = ~only(thread);
    return thread;
  }

  int pilot_pick(const ThreadChoice& choice, ThreadSet allowed) {
    const bool stays = choice.preemptible && random_.below(3) != 0;
    return stays ? choice.current : any_of(allowed, random_);
  }

  bool fresh(StepIndex index) const { return index >= tree_.first_new(); }

  // `next` is the choice that follows the step, and is empty if the execution has ended.
  void end_step(const ThreadChoice& next, bool failed) {
    const StepIndex index = recorder_.index();
    Step& step = recorder_.step();
    const ThreadSet waiting = fairness_.on_step(step.thread);
    const bool held =
        next.yielding && !next.forced && fairness_.on_yield(step.thread, next.enabled);
    space_changed_ |= fairness_.take_change();
    if (fresh(index)) {
      const ThreadSet still_enabled = next.forced ? 0 : next.enabled;
      for (const int woken : still_enabled & ~enabled_ & ~only(step.thread))
        recorder_.add_woken(woken);
      step.enables |= waiting;
      if (options_.preemptions && next.pending != nullptr) {
        recorder_.add_coming_join(next.pending[step.thread]);
      }
      // Steps that this one cut off were never seen, so they must be tried ahead of it.
      const ThreadSet cut_off = enabled_ & ~still_enabled & ~only(step.thread);
      tree_.want(index, cut_off);
      if (failed || held || cut_off != 0) step.footprint.add(Mark::kBarrier);

      if (!options_.settings.plain_switches) races_.add(recorder_.steps(), index);
      if (tree_.pruning() != Pruning::kNone) reduction_.add(recorder_.steps(), index, tree_);
      tree_.close(step.footprint, !next.preemptible);
    }
    if (!recorder_.end_step()) stop_ = Stop::kDiverged;
  }

  ExhaustiveOptions options_;
  Settings settings_;
  int pilots_left_;
  Random random_{0};

  StepRecorder recorder_;
  Tree tree_;
  Reduction reduction_;
  PlainRaces races_;
  Fairness fairness_;
  LoopChoices loops_;

  Coverage coverage_;
  bool exhausted_ = false;
  bool must_restart_ = false;
  std::uint64_t runs_ = 0;

  // Of the current execution.
  bool restarted_ = false;
  bool counted_ = false;
  bool space_changed_ = false;  // By what was learned of a loop.
  Stop stop_ = Stop::kNone;
  int preemptions_ = 0;
  std::size_t values_ = 0;
  ThreadSet spinning_ = 0;
  bool redundant_ = false;  // The running step has released one of those.
  ThreadSet enabled_ = 0;   // Before the running step.
};

}  // namespace

std::unique_ptr<Exhaustive> make_exhaustive(const ExhaustiveOptions& options) {
  return std::make_unique<Explorer>(options);
}

}  // namespace linsift::scheduler
