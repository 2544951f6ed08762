#include "stress/retry.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "shrink/shrink.h"
#include "stress/pool.h"

namespace linsift::checker::real {
namespace {

using Clock = std::chrono::steady_clock;
using std::chrono::milliseconds;
using std::chrono::seconds;

// Real threads never repeat exactly, so here a limit of time loses nothing that a count would keep.
constexpr seconds kShrinkingTime(10);
constexpr seconds kRateTime(1);
constexpr std::uint64_t kShrinkingRounds = 500'000;
constexpr std::uint64_t kRateRounds = 10'000;
constexpr std::uint64_t kLongShotRounds = 8;

// Candidates are given up on quickly; one that seems to hang is confirmed at the end.
Pool::Settings quick_settings(const Options& options, FailureKind kind, seconds time,
                              std::string_view activity) {
  const milliseconds patience(is_hang(kind) ? 100 : 1000);
  return {.hang_timeout = std::min<std::chrono::nanoseconds>(options.hang_timeout, patience),
          .quiet = true,
          .deadline = Clock::now() + time,
          .activity = activity};
}

// Each failure but an illegal history costs a new worker, so fewer of those are waited for.
FailureRate measure_rate(const Definition& definition, const Options& options,
                         const Failure& failure, Progress& progress) {
  Pool pool(definition,
            quick_settings(options, failure.kind, kRateTime, "measuring the failure rate"),
            progress);
  const bool counting = failure.kind == FailureKind::kNotLinearizable;
  FailureRate rate;
  for (int batch = 0; batch < (is_hang(failure.kind) ? 3 : 20); ++batch) {
    if (pool.rounds() >= kRateRounds || pool.spent()) break;
    const Trial trial{failure.shrunk.scenario, kRateRounds - pool.rounds(), pool.rounds()};
    const Reply reply = pool.run({.trials = {trial}, .counting = counting});
    const bool other = reply.failure && reply.failure->kind != failure.kind;
    rate.failures += reply.tally.failures - (other ? 1 : 0);
  }
  rate.rounds = pool.rounds();
  return rate;
}

class Retrials final : public Trials {
 public:
  Retrials(const Definition& definition, const Options& options, FailureKind kind,
           std::uint64_t rounds, Progress& progress)
      : pool_(definition, quick_settings(options, kind, kShrinkingTime, "shrinking"), progress),
        kind_(kind),
        rounds_(rounds) {}

  std::optional<std::size_t> first_failing(std::span<const Candidate> candidates) override {
    constexpr std::size_t kAtOnce = 32;
    for (std::size_t first = 0; first < candidates.size() && !spent();) {
      Batch batch;
      for (std::size_t i = first; i < std::min(first + kAtOnce, candidates.size()); ++i) {
        batch.trials.push_back({candidates[i].scenario,
                                candidates[i].origins.empty() ? kLongShotRounds : rounds_,
                                pool_.rounds() + i * rounds_});
      }
      Reply reply = pool_.run(std::move(batch));
      first += reply.trial;
      if (reply.failure && reply.failure->kind == kind_) {
        best = std::move(reply.failure);
        return first;
      }
      ++first;
    }
    return std::nullopt;
  }

  bool spent() const override { return pool_.spent() || pool_.rounds() >= kShrinkingRounds; }

  std::optional<Failure> best;

 private:
  Pool pool_;
  FailureKind kind_;
  std::uint64_t rounds_;
};

std::optional<Failure> confirm_hang(const Definition& definition, const Options& options,
                                    const Failure& hang, Progress& progress) {
  Pool::Settings settings =
      quick_settings(options, hang.kind, kShrinkingTime, "confirming the hang");
  settings.hang_timeout = options.hang_timeout;
  Reply reply = Pool(definition, settings, progress)
                    .run({.trials = {{hang.shrunk.scenario, 10 * kRateRounds, options.seed}}});
  if (!reply.failure || reply.failure->kind != hang.kind) return std::nullopt;
  return std::move(reply.failure);
}

}  // namespace

Failure shrink_by_trials(const Definition& definition, const Options& options, Failure failure,
                         Progress& progress) {
  failure.rate = measure_rate(definition, options, failure, progress);
  if (!definition.is_program()) {
    // Enough rounds that a candidate which fails a fifth as often as this one is seldom missed.
    const std::uint64_t rounds = std::clamp<std::uint64_t>(
        20 * failure.rate->rounds / std::max<std::uint64_t>(failure.rate->failures, 1), 300,
        10'000);
    std::optional<Failure> best;
    {
      Retrials trials(definition, options, failure.kind, rounds, progress);
      shrink_scenario(definition, failure.shrunk.scenario, Waiting::kMustEnd, trials);
      best = std::move(trials.best);
    }
    if (best && is_hang(best->kind)) best = confirm_hang(definition, options, *best, progress);
    if (best) {
      best->original = std::move(failure.shrunk);
      failure = *std::move(best);
      failure.rate = measure_rate(definition, options, failure, progress);
    }
  }
  if (failure.rate->rounds == 0) failure.rate.reset();
  return failure;
}

}  // namespace linsift::checker::real
