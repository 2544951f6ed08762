// A candidate is tried with the last failure's script, adapted to it, and then searched afresh.
#include "explore/minimize.h"

#include <algorithm>
#include <atomic>
#include <memory>
#include <optional>
#include <tuple>
#include <utility>

#include "explore/fresh_runner.h"
#include "explore/replay.h"
#include "explore/script.h"
#include "shrink/shrink.h"
#include "strategies/replay.h"
#include "strategies/search.h"
#include "workers/interrupt.h"
#include "workers/message.h"
#include "workers/progress.h"
#include "workers/shared.h"

namespace linsift::checker {
namespace {

using scheduler::SearchKind;
using scheduler::Settings;

// The work that each stage may do.
constexpr std::uint64_t kQuickWork = 8'000'000;
constexpr std::uint64_t kThoroughWork = 16'000'000;
constexpr std::uint64_t kSimplifyingWork = 6'000'000;  // With what the last has left.
// Where executions take more than this, the stages get more work, up to so many times.
constexpr std::uint64_t kUsualExecution = 3000;
constexpr std::uint64_t kMostForShrinking = 5;
constexpr std::uint64_t kMostForSimplifying = 12;
// A run of --mutate has many failures, and few of them are ever read.
constexpr std::uint64_t kMutantBudgetDivisor = 20;

// How many of a worker's smallest failures are tried in a fresh process before giving up on them.
constexpr std::size_t kMaxConfirmations = 4;

// Executions for each candidate, in a stage.
struct Effort {
  int scripted = 0;
  int depth_first = 0;
  int sampled = 0;    // By one strategy, and half as many by each of two more.
  int unrelated = 0;  // For one that is no edit.
};
constexpr Effort kQuick = {.scripted = 12, .depth_first = 24, .sampled = 8, .unrelated = 0};
constexpr Effort kThorough = {.scripted = 40, .depth_first = 600, .sampled = 100, .unrelated = 150};
// In a scenario this long, an edit that the script does not survive has mostly missed a threshold.
constexpr std::size_t kLongScenario = 200;
constexpr Effort kLong = {.scripted = 2, .depth_first = 0, .sampled = 3, .unrelated = 0};
constexpr std::size_t kMostActionsEnumerated = 5;
constexpr int kSimplifyingExecutions = 4000;
constexpr int kSampledSimplifications = 600;

// What a reader must keep in mind to follow an execution.
struct Complexity {
  std::uint32_t preemptions = 0;
  std::uint32_t reorderings = 0;
  std::ptrdiff_t deviations = 0;

  auto rank() const { return std::tuple(preemptions, reorderings, deviations); }
};

Complexity complexity_of(const scheduler::Execution& execution) {
  const auto deviates = [](const scheduler::Choice& choice) {
    return choice.kind != scheduler::ChoiceKind::kThread && choice.value != 0;
  };
  return {execution.preemptions, execution.reorderings,
          std::ranges::count_if(execution.choices, deviates)};
}

class Minimizer final : public Trials {
 public:
  Minimizer(const Task& task, FailureKind kind, Sample failing, Channel& parent,
            std::atomic<std::uint64_t>& executions)
      : task_(task),
        budget_divisor_(task.settings.is_mutated() ? kMutantBudgetDivisor : 1),
        kind_(kind),
        parent_(parent),
        executions_(executions),
        runner_(make_runner(task, parent)),
        best_(std::move(failing)) {}

  void run() {
    runner_->load(best_.scenario);
    write_script();
    if (!task_.definition.is_program()) {
      shrink(kQuick, kQuickWork);
      leave_weak_share();
      shrink(kThorough, kThoroughWork);
    }
    leave_weak_share();
    // Whatever the scenario took, its schedule gets a share.
    limit_ = std::max(work_, kThoroughWork / budget_divisor_) +
             scaled(kSimplifyingWork, kMostForSimplifying);
    runner_->load(best_.scenario);
    simplifying_ = true;
    for (edit_script(); search_simpler();) edit_script();
  }

 private:
  bool spent() const override { return work_ >= limit_ || interrupted(); }

  std::uint64_t scaled(std::uint64_t work, std::uint64_t most) const {
    return work * std::clamp<std::uint64_t>(best_work_ / kUsualExecution, 1, most) /
           budget_divisor_;
  }

  void shrink(const Effort& effort, std::uint64_t work) {
    effort_ = effort;
    limit_ = work_ + scaled(work, kMostForShrinking);
    shrink_scenario(task_.definition, best_.scenario, Waiting::kMayLast, *this);
  }

  std::optional<std::size_t> first_failing(std::span<const Candidate> candidates) override {
    parent_.beat();
    for (std::size_t i = 0; i < candidates.size() && !spent(); ++i) {
      if (fails(candidates[i])) return i;
    }
    return std::nullopt;
  }

  bool fails(const Candidate& candidate) {
    const Scenario& scenario = candidate.scenario;
    runner_->load(scenario);
    allowance_ = work_ + limit_ / 16;
    const Settings settings = best_.schedule.settings;
    const std::optional<int> bound = task_.options.preemptions;
    if (candidate.origins.empty()) {
      // In a longer one, depth-first search would not get past a single preemption.
      return scenario.size() <= kMostActionsEnumerated
                 ? search(scenario, settings, SearchKind::kDepthFirst, bound, effort_.unrelated)
                 : search(scenario, settings, SearchKind::kPos, bound, effort_.unrelated / 2);
    }
    const Script script = adapted(script_, candidate.origins,
                                  scenario.columns.size() == best_.scenario.columns.size());
    const Effort effort = scenario.size() > kLongScenario ? kLong : effort_;
    for (int i = 0; i < effort.scripted && work_ < allowance_; ++i) {
      if (follow(scenario, i == 0 ? script : jittered(script, random_))) return true;
    }
    // A smaller scenario may need finer switches, or be quicker to cover with coarser ones.
    Settings other = settings;
    other.plain_switches = !settings.plain_switches;
    return search(scenario, settings, SearchKind::kDepthFirst, bound, effort.depth_first) ||
           search(scenario, settings, SearchKind::kDelay, bound, effort.sampled) ||
           search(scenario, settings, SearchKind::kPos, bound, effort.sampled / 2) ||
           search(scenario, other, SearchKind::kPct, bound, effort.sampled / 2);
  }

  // A bug that the weak share happened to meet first is simpler to tell without weak memory.
  void leave_weak_share() {
    Settings settings = best_.schedule.settings;
    if (!settings.lenient) return;
    settings.weak_memory = settings.lenient = false;
    const Scenario scenario = best_.scenario;
    runner_->load(scenario);
    limit_ = allowance_ = work_ + kQuickWork / 8;
    const std::optional<int> bound = task_.options.preemptions;
    if (ScriptReader reader(scenario, script_);
        adopt(scenario, settings, execute(settings, reader)))
      return;
    if (search(scenario, settings, SearchKind::kDepthFirst, bound, kThorough.depth_first)) return;
    search(scenario, settings, SearchKind::kPos, bound, kThorough.sampled);
  }

  void edit_script() {
    Script edited;
    for (bool again = true; again;) {
      again = false;
      for (std::size_t index = 0; !spent() && simplified(script_, index, edited);) {
        if (follow(best_.scenario, edited)) {
          again = true;
        } else {
          ++index;
        }
      }
    }
  }

  // Depth-first search tries the simplest executions first, so in a small scenario it finds the
  // best. In a larger one it never gets far, and sampling under a low bound does better.
  bool search_simpler() {
    const auto below = [&](int bound, const Settings& settings, SearchKind kind) {
      allowance_ = work_ + (limit_ - std::min(limit_, work_)) / 6;
      return search(
          best_.scenario, settings, kind, bound,
          kind == SearchKind::kDepthFirst ? kSimplifyingExecutions : kSampledSimplifications);
    };
    const Settings settings = best_.schedule.settings;
    Settings finer = settings;
    finer.plain_switches = true;
    const auto preemptions = static_cast<int>(complexity_.preemptions);
    for (int bound = 0; bound < std::min(preemptions, 3); ++bound) {
      if (below(bound, settings, SearchKind::kPct)) return true;
    }
    return (preemptions > 0 && below(preemptions - 1, settings, SearchKind::kDepthFirst)) ||
           (preemptions > 1 && edit_and_jitter()) ||
           (preemptions > 1 && finer != settings &&
            below(preemptions - 1, finer, SearchKind::kDepthFirst)) ||
           (complexity_.deviations > 0 && below(preemptions, settings, SearchKind::kDepthFirst));
  }

  // To take out one preemption often changes how many steps come before the next.
  bool edit_and_jitter() {
    allowance_ = work_ + (limit_ - std::min(limit_, work_)) / 3;
    Script edited;
    for (int i = 0; i < kSampledSimplifications && work_ < allowance_ && !spent(); ++i) {
      if (simplified(script_, random_.below(5 * complexity_.preemptions), edited) &&
          follow(best_.scenario, jittered(edited, random_))) {
        return true;
      }
    }
    return false;
  }

  bool follow(const Scenario& scenario, const Script& script) {
    ScriptReader reader(scenario, script);
    const Settings settings = best_.schedule.settings;
    return adopt(scenario, settings, execute(settings, reader));
  }

  bool search(const Scenario& scenario, const Settings& settings, SearchKind kind,
              std::optional<int> bound, int executions) {
    const auto search = make_search(kind, random_.next(), bound);
    for (int i = 0; i < executions && work_ < allowance_ && !spent() && search->start(); ++i) {
      const Run& run = execute(settings, *search);
      search->learn(*run.execution);
      if (adopt(scenario, settings, run)) return true;
      if (run.execution->choices.empty()) break;  // There is no other execution.
    }
    return false;
  }

  const Run& execute(const Settings& settings, scheduler::Strategy& strategy) {
    const Run& run = runner_->run(settings, strategy, {});
    work_ += run.work;
    ++executions_;
    return run;
  }

  bool adopt(const Scenario& scenario, const Settings& settings, const Run& run) {
    if (!run.fails_as(kind_)) return false;
    const Complexity complexity = complexity_of(*run.execution);
    const std::optional<int> bound = task_.options.preemptions;
    if ((simplifying_ && complexity.rank() >= complexity_.rank()) ||
        (bound && std::cmp_greater(complexity.preemptions, *bound))) {
      return false;
    }
    best_ = {scenario, {settings, run.execution->choices}, run.fingerprint};
    parent_.send(pack(best_));
    write_script();
    complexity_ = complexity;
    return true;
  }

  void write_script() {
    scheduler::Replay replay(best_.schedule.choices);
    ScriptWriter writer(best_.scenario, replay);
    const Run& run = execute(best_.schedule.settings, writer);
    complexity_ = complexity_of(*run.execution);
    best_work_ = run.work;
    script_ = writer.finish();
  }

  const Task& task_;
  std::uint64_t budget_divisor_;
  FailureKind kind_;
  Channel& parent_;
  std::atomic<std::uint64_t>& executions_;  // For the progress line.
  std::unique_ptr<Runner> runner_;
  Random random_{0};

  Sample best_;
  Script script_;  // These three of best_.
  Complexity complexity_;
  std::uint64_t best_work_ = 0;

  Effort effort_;
  bool simplifying_ = false;
  std::uint64_t work_ = 0;
  std::uint64_t limit_ = 0;      // Of the stage.
  std::uint64_t allowance_ = 0;  // Of the candidate, so that a slow one cannot take it all.
};

// Ever smaller executions that failed as `kind` in one worker, the smallest last.
std::vector<Sample> minimize(const Task& task, FailureKind kind, const Sample& failing) {
  WorkerOptions options = runner_worker_options(task);
  options.quiet = true;
  const Shared<std::atomic<std::uint64_t>> executions;
  const auto work = [&](Channel& parent) {
    Minimizer(task, kind, failing, parent, *executions).run();
  };
  const auto worker = Worker::start(work, options);
  std::vector<Sample> smaller;
  Progress progress(task.definition.name);
  // A worker that is lost on the way has still made things no worse.
  while (worker.ok() && !(*worker)->gone()) {
    const WorkerEvent event = Worker::wait_any({&*worker, 1});
    if (event.kind == WorkerEvent::Kind::kMessage) smaller.push_back(unpack<Sample>(event.text));
    if (event.kind == WorkerEvent::Kind::kTick && interrupted()) break;
    progress.show("shrinking", *executions);
  }
  return smaller;
}

std::optional<Findings> repeat(const Task& task, FailureKind kind, const Sample& sample,
                               bool for_report) {
  FreshRunner runner(task);
  const bool traced = for_report && !task.settings.is_mutated();
  Replayed replayed =
      replay(runner, task, sample,
             {.report = traced, .diagnostics = traced, .race = kind == FailureKind::kDataRace});
  const std::optional<Failure>& failure = replayed.findings.failure;
  if (!failure || failure->kind != kind || !replayed.divergence.empty()) return std::nullopt;
  return std::move(replayed.findings);
}

// Moves on to the smallest failure that repeats. False if there were smaller ones that did not.
bool shrink_once(const Task& task, FailureKind kind, Sample& smallest,
                 std::optional<Findings>& best) {
  std::vector<Sample> smaller = minimize(task, kind, smallest);
  for (std::size_t tried = 0; tried < kMaxConfirmations && tried < smaller.size(); ++tried) {
    Sample& sample = smaller[smaller.size() - 1 - tried];
    std::optional<Findings> repeated = repeat(task, kind, sample, true);
    if (!repeated) continue;
    best = std::move(repeated);
    smallest = std::move(sample);
    return tried == 0;
  }
  return smaller.empty();
}

}  // namespace

std::optional<Findings> confirm_and_shrink(const Task& task, FailureKind kind,
                                           const Sample& found) {
  const std::optional<Findings> original = repeat(task, kind, found, false);
  if (!original) return std::nullopt;
  // A script cannot follow so long an execution, and few other tries would fit in the budget.
  if (std::ranges::count(original->limits, scheduler::Limit("long-execution"), &LimitHit::limit) >
      0) {
    return repeat(task, kind, found, true);
  }
  std::optional<Findings> best;
  Sample smallest = found;
  if (!shrink_once(task, kind, smallest, best) && !task.isolated) {
    Task isolated = task;
    isolated.isolated = true;
    shrink_once(isolated, kind, smallest, best);
  }
  if (!best) return repeat(task, kind, found, true);
  best->failure->original = original->failure->shrunk;
  return best;
}

}  // namespace linsift::checker
