// Depth-first search with a rising bound (after Musuvathi and Qadeer's iterative context bounding).
//
// Round n runs every execution with at most n deviations: a switch away from a thread that could
// go on, an unfair turn after a yield, or a value other than the ordinary one. So the simplest
// failures come first. It has no reduction, and each round repeats the one before.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <vector>

#include "strategies/search.h"

namespace linsift::scheduler {

class DepthFirst final : public Search {
 public:
  DepthFirst(std::uint64_t /*seed*/, std::optional<int> preemptions)
      : preemption_bound_(preemptions.value_or(std::numeric_limits<int>::max())) {}

  bool start() override;
  void learn(const Execution& execution) override;
  int pick_thread(const ThreadChoice& choice) override;
  int pick_value(const ValueChoice& choice) override;

 private:
  struct Branch {
    ThreadSet threads_left = 0;
    int values_left = 0;
    int taken = 0;
  };

  bool may_deviate();

  int preemption_bound_;
  int round_ = 0;
  bool round_was_cut_ = false;  // Another round has something to add.
  bool exhausted_ = false;
  std::vector<Branch> path_;
  std::size_t depth_ = 0;
  int deviations_ = 0;
  int preemptions_ = 0;
};

}  // namespace linsift::scheduler
