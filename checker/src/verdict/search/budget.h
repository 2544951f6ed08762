// Budget: the time, memory and steps that a check may use. A copy shares the deadline.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>

namespace linsift::checker {

struct Budget {
  using Clock = std::chrono::steady_clock;
  enum class Limit : std::uint8_t { kNone, kTime, kMemory, kSteps };

  // Whether work may go on, with `bytes` in use. If not, `spent` says why.
  bool allows(std::size_t bytes) {
    if (steps >= max_steps) {
      spent = Limit::kSteps;
    } else if (bytes > max_memory) {
      spent = Limit::kMemory;
    } else if (deadline && Clock::now() >= *deadline) {
      spent = Limit::kTime;
    } else {
      return true;
    }
    return false;
  }

  // A budget for at most `more` of the steps that are left. Copy its `steps` back afterwards.
  Budget share(std::uint64_t more) const {
    Budget part = *this;
    if (more < max_steps - std::min(steps, max_steps)) part.max_steps = steps + more;
    return part;
  }

  std::optional<Clock::time_point> deadline = {};
  std::size_t max_memory = SIZE_MAX;
  std::uint64_t max_steps = UINT64_MAX;
  std::uint64_t steps = 0;
  Limit spent = Limit::kNone;
};

}  // namespace linsift::checker
