// Runs both kinds of search.
#include "exhaustive/behaviours.h"

#include <algorithm>
#include <bit>
#include <vector>

namespace linsift::scheduler {
namespace {

constexpr RunOptions kQuickly{.confirms_spins = false};

class BruteForce final : public Strategy {
 public:
  explicit BruteForce(std::optional<int> preemptions) : bound_(preemptions) {}

  int pick_thread(const ThreadChoice& choice) override {
    if (choice.preemptible && preemptions_ == bound_) return choice.current;
    const int thread = choice.enabled.nth(pick(choice.enabled.size()));
    preemptions_ += choice.preemptible && thread != choice.current ? 1 : 0;
    return thread;
  }
  int pick_value(const ValueChoice& choice) override {
    return choice.kind == ChoiceKind::kLoop ? static_cast<int>(LoopChoice::kRun)
                                            : pick(choice.count);
  }

  bool advance() {
    depth_ = 0;
    preemptions_ = 0;
    while (!left_.empty() && left_.back()-- == 0) left_.pop_back();
    return !left_.empty();
  }

 private:
  int pick(int count) {
    if (depth_ == left_.size()) left_.push_back(count - 1);
    return left_[depth_++];
  }

  std::optional<int> bound_;
  std::vector<int> left_;
  std::size_t depth_ = 0;
  int preemptions_ = 0;
};

void note(Behaviours& seen, const Interpreter& interpreter, const Execution& execution, bool weak) {
  // A stale read is the same as that read made earlier. If it leads to a failure, the two differ in
  // how far the other threads had got.
  const bool failed = execution.end != End::kFinished && execution.end != End::kDeadlock;
  const bool cut = weak && failed;
  const std::string outcome = cut ? interpreter.failure(execution) : interpreter.outcome(execution);
  if (++seen.counts[outcome] == 1) seen.outcomes.insert(outcome);
  seen.ends.insert(failed ? interpreter.failure(execution) : outcome);
  seen.had_loop |= std::ranges::count(execution.choices, ChoiceKind::kLoop, &Choice::kind) > 0;
  if (cut) return static_cast<void>(seen.histories.insert(outcome));
  if (weak) seen.histories.insert(outcome + interpreter.order(execution, true));
  if (execution.reorderings == 0) {
    seen.histories.insert(outcome + interpreter.order(execution, false));
  }
}

}  // namespace

Behaviours brute_force(const Script& script, const Settings& settings,
                       std::optional<int> preemptions, std::uint64_t most) {
  Interpreter interpreter(script);
  BruteForce strategy(preemptions);
  Behaviours seen;
  while (!seen.coverage.complete && seen.coverage.executions++ < most) {
    const Execution& execution = engine()->run(interpreter, settings, strategy, kQuickly);
    // A livelock is many steps long.
    if (execution.end == End::kLivelock) break;
    note(seen, interpreter, execution, settings.weak_memory);
    seen.coverage.complete = !strategy.advance();
  }
  return seen;
}

Behaviours sample(const Script& script, const Settings& settings, std::optional<int> preemptions,
                  int executions) {
  Interpreter interpreter(script);
  Behaviours seen;
  for (const SearchKind kind :
       {SearchKind::kRandom, SearchKind::kPct, SearchKind::kPos, SearchKind::kSurw}) {
    const auto search = make_search(kind, 1, preemptions);
    for (int i = 0; i < executions / 4 && search->start(); ++i) {
      const Execution& execution = engine()->run(interpreter, settings, *search, kQuickly);
      search->learn(execution);
      // To hold a loop that would have ended is a switch that no bound counts.
      const auto holds = [](Choice choice) {
        return choice.kind == ChoiceKind::kLoop &&
               choice.value == static_cast<int>(LoopChoice::kHold);
      };
      if (preemptions && std::ranges::any_of(execution.choices, holds)) continue;
      note(seen, interpreter, execution, settings.weak_memory);
    }
  }
  return seen;
}

Behaviours explore(const Script& script, const ExhaustiveOptions& options, std::uint64_t most) {
  Interpreter interpreter(script);
  const auto search = make_exhaustive(options);
  Behaviours seen;
  while (most-- > 0 && search->start()) {
    const Execution& execution = engine()->run(interpreter, search->settings(), *search, kQuickly);
    search->learn(execution);
    if (execution.end == End::kLivelock) return {};
    if (search->restarted()) seen = {};
    if (search->counted()) note(seen, interpreter, execution, options.settings.weak_memory);
  }
  seen.coverage = search->coverage();
  return seen;
}

}  // namespace linsift::scheduler
