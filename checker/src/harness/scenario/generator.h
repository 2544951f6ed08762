// Generator: seeded scenarios, each a function of its index, so that shards and jobs can split
// them.
//
// They start at two threads of one operation and grow over the first hundred or so; small ones stay
// the most common. Before parts fill, recycle and wrap the container, and after parts drain it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "linsift/options.h"
#include "scenario/definition.h"
#include "scenario/notation.h"
#include "scenario/rules.h"

namespace linsift::checker {

class Generator {
 public:
  static constexpr int kDefaultThreads = 3;
  static constexpr int kDefaultOps = 4;

  // Uses the options' seed, threads and ops. The definition must outlive it.
  Generator(const Definition& definition, const Options& options, Waiting waiting);

  // Whether any operation has a weight.
  bool has_operations() const;

  // An admissible scenario. It is empty if the test allows none that could be found. This calls the
  // user's generators and model, which may throw.
  Scenario at(std::uint64_t index) const;

  // One of about `operations` actions, all in its parallel part, for --long-run.
  Scenario long_run(std::uint64_t index, std::size_t operations) const;

 private:
  const Definition& definition_;
  std::uint64_t seed_;
  std::optional<int> threads_;
  std::optional<int> ops_;
  Waiting waiting_;
};

}  // namespace linsift::checker
