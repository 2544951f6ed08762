#include "stress/plan.h"

#include <algorithm>
#include <utility>

#include "execution/engine.h"
#include "linsift/random.h"

namespace linsift::checker::real {
namespace {

constexpr std::uint64_t kRoundsPerTrial = 100;
constexpr std::size_t kTrialsPerBatch = 20;

std::uint64_t default_budget(const Definition& definition, const Options& options) {
  if (options.long_run) return 1;
  const std::uint64_t rounds = definition.is_program() ? 10'000 : 100'000;
  return scheduler::engine() != nullptr ? rounds / 5 : rounds;  // ThreadSanitizer is slower.
}

}  // namespace

Plan::Plan(const Definition& definition, const Options& options, std::vector<Scenario> fixed)
    : definition_(definition),
      options_(options),
      fixed_(std::move(fixed)),
      generator_(definition, options, Waiting::kMustEnd),
      budget_(options.executions),
      next_(options.shard.index - 1) {
  if (!budget_ && !options.time) budget_ = default_budget(definition, options);
  if (options.long_run) return;
  const std::uint64_t rounds = budget_.value_or(UINT64_MAX);
  rounds_ = std::clamp<std::uint64_t>(rounds / (100 + fixed_.size()), 1, kRoundsPerTrial);
  if (definition.is_program() || !options.scenario.empty() || !generator_.has_operations()) {
    fixed_trials_ = UINT64_MAX;
  } else if (!fixed_.empty()) {
    // A third of the budget, but no more than 20,000 rounds for each.
    fixed_trials_ =
        std::clamp<std::uint64_t>(rounds / rounds_ / 3, fixed_.size(), 200 * fixed_.size());
  }
}

absl::StatusOr<Scenario> Plan::scenario_at(std::uint64_t index) const {
  if (index < fixed_trials_) return fixed_.empty() ? Scenario() : fixed_[index % fixed_.size()];
  Scenario scenario = options_.long_run ? generator_.long_run(index, *options_.long_run)
                                        : generator_.at(index - fixed_trials_);
  absl::Status status;
  scenario.for_each([&](const Action& action, int) {
    if (status.ok()) status = check_arguments(definition_, action);
  });
  if (status.ok()) return scenario;
  return absl::InvalidArgumentError("a generator drew " + std::string(status.message()));
}

absl::StatusOr<Batch> Plan::next_batch() {
  Batch batch;
  for (; batch.trials.size() < (options_.long_run ? 1 : kTrialsPerBatch);
       next_ += options_.shard.count) {
    const std::uint64_t spent = next_ * rounds_;
    if (budget_ && spent >= *budget_) break;
    absl::StatusOr<Scenario> scenario = scenario_at(next_);
    if (!scenario.ok()) return scenario.status();
    batch.trials.push_back({.scenario = *std::move(scenario),
                            .rounds = budget_ ? std::min(rounds_, *budget_ - spent) : rounds_,
                            .seed = Random(options_.seed).next() + spent});
  }
  return batch;
}

// How many of the first `trials` of all shards are this one's.
std::uint64_t Plan::own_share(std::uint64_t trials) const {
  const std::uint64_t count = options_.shard.count;
  return trials / count + (trials % count >= static_cast<std::uint64_t>(options_.shard.index));
}

std::uint64_t Plan::scenarios_in(std::uint64_t trials) const {
  const std::uint64_t fixed = std::min(trials, own_share(fixed_trials_));
  return std::min<std::uint64_t>(fixed, fixed_.size()) + (trials - fixed);
}

bool Plan::covers_fixed(std::uint64_t trials) const { return trials >= own_share(fixed_.size()); }

}  // namespace linsift::checker::real
