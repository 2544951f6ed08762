#include "stress/shrinking.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "shrink/shrink.h"
#include "stress/driver.h"
#include "workers/interrupt.h"

namespace linsift::checker {
namespace {

using Clock = std::chrono::steady_clock;

// Real threads never repeat exactly, so here a limit of time loses nothing that a count would keep.
constexpr std::chrono::seconds kShrinkingTime(10);
constexpr std::chrono::seconds kRateTime(1);
constexpr std::uint64_t kShrinkingRounds = 500'000;
constexpr std::uint64_t kRateRounds = 10'000;
constexpr std::uint64_t kLongShotRounds = 8;

// Runs scenarios again, for a limited time, to see a failure of one kind.
class Reruns final : public Trials {
 public:
  Reruns(const Task& task, FailureKind kind, std::chrono::seconds time, const RoundOptions& options)
      : task_(task), kind_(kind), deadline_(Clock::now() + time), options_(options) {}

  // The tally of the unit that stopped, if one did. It keeps its stop only if it failed so.
  std::optional<Tally> run(std::vector<Unit> units) {
    ListedPlan plan;
    plan.units = std::move(units);
    for (std::size_t i = 0; i < plan.units.size(); ++i)
      plan.units[i].seed = executions + i * rounds;
    Totals totals;
    std::optional<Tally> stopped =
        run_rounds(task_, plan, {.deadline = deadline_}, options_, totals);
    executions += totals.counts.executions;
    failures += totals.counts.failures;
    if (!stopped || stopped->stop->why != Stop::Why::kFailure ||
        stopped->stop->failure.kind != kind_) {
      if (stopped) stopped->stop.reset();
      return stopped;
    }
    ++failures;
    last = stopped->stop->failure;
    return stopped;
  }

  std::optional<std::size_t> first_failing(std::span<const Candidate> candidates) override {
    for (std::size_t first = 0; first < candidates.size() && !spent();) {
      std::vector<Unit> units;
      for (const Candidate& candidate : candidates.subspan(first)) {
        units.push_back({.scenario = candidate.scenario,
                         .executions = candidate.origins.empty() ? kLongShotRounds : rounds});
      }
      const std::optional<Tally> stopped = run(std::move(units));
      if (!stopped) break;
      if (stopped->stop) return first + stopped->unit;
      first += stopped->unit + 1;
    }
    return std::nullopt;
  }

  bool spent() const override {
    return interrupted() || Clock::now() >= deadline_ || executions >= kShrinkingRounds;
  }

  std::uint64_t rounds = 0;  // For each candidate.
  std::uint64_t executions = 0;
  std::uint64_t failures = 0;
  std::optional<Failure> last;

 private:
  const Task& task_;
  FailureKind kind_;
  Clock::time_point deadline_;
  RoundOptions options_;
};

// Each failure but an illegal history costs a new worker, so fewer of those are waited for.
FailureRate measure_rate(const Task& task, const Failure& failure) {
  Reruns reruns(task, failure.kind, kRateTime,
                {.activity = "measuring the failure rate",
                 .quiet = true,
                 .counting = failure.kind == FailureKind::kNotLinearizable});
  for (int workers = is_hang(failure.kind) ? 3 : 20;
       workers > 0 && reruns.executions < kRateRounds && !reruns.spent(); --workers) {
    reruns.run(
        {{.scenario = failure.shrunk.scenario, .executions = kRateRounds - reruns.executions}});
  }
  return {reruns.failures, reruns.executions};
}

}  // namespace

Failure shrink_by_trials(const Task& task, Failure failure) {
  Task single = task;
  single.options.jobs = 1;
  // Candidates are given up on quickly; one that seems to hang is confirmed at the end.
  Task quick = single;
  quick.options.hang_timeout = std::min<std::chrono::nanoseconds>(
      task.options.hang_timeout, std::chrono::milliseconds(is_hang(failure.kind) ? 100 : 1000));

  failure.rate = measure_rate(quick, failure);
  if (!task.definition.is_program()) {
    Reruns trials(quick, failure.kind, kShrinkingTime, {"shrinking", true});
    // Enough rounds that a candidate which fails a fifth as often as this one is seldom missed.
    trials.rounds = std::clamp<std::uint64_t>(
        20 * failure.rate->rounds / std::max<std::uint64_t>(failure.rate->failures, 1), 300,
        10'000);
    shrink_scenario(task.definition, failure.shrunk.scenario, Waiting::kMustEnd, trials);
    std::optional<Failure> best = std::move(trials.last);
    if (best && is_hang(best->kind)) {
      Reruns confirmation(single, best->kind, kShrinkingTime, {"confirming the hang", true});
      confirmation.run({{.scenario = best->shrunk.scenario, .executions = 10 * kRateRounds}});
      best = std::move(confirmation.last);
    }
    if (best) {
      best->original = std::move(failure.shrunk);
      failure = *std::move(best);
      failure.rate = measure_rate(quick, failure);
    }
  }
  if (failure.rate->rounds == 0) failure.rate.reset();
  return failure;
}

}  // namespace linsift::checker
