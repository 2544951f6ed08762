// Plan: the trials of one test on real threads, in order, and which of them are this shard's.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "linsift/options.h"
#include "scenario/definition.h"
#include "scenario/generator.h"
#include "stress/rounds.h"

namespace linsift::checker::real {

class Plan {
 public:
  // The definition and the options must outlive it.
  Plan(const Definition& definition, const Options& options, std::vector<Scenario> fixed);

  // The next few thousand rounds; empty at the end. An error is of a generator.
  absl::StatusOr<Batch> next_batch();

  // Of all shards together. Nothing if only time limits it.
  std::optional<std::uint64_t> budget() const { return budget_; }
  // How many different scenarios the first `trials` of this shard have, at most.
  std::uint64_t scenarios_in(std::uint64_t trials) const;
  // Whether those reach every fixed scenario that is this shard's.
  bool covers_fixed(std::uint64_t trials) const;

 private:
  absl::StatusOr<Scenario> scenario_at(std::uint64_t index) const;
  std::uint64_t own_share(std::uint64_t trials) const;

  const Definition& definition_;
  const Options& options_;
  std::vector<Scenario> fixed_;
  Generator generator_;
  std::optional<std::uint64_t> budget_;
  std::uint64_t rounds_ = 1;        // Of each trial.
  std::uint64_t fixed_trials_ = 0;  // They come first, taking turns.
  std::uint64_t next_;
};

}  // namespace linsift::checker::real
