// A mutant: the test with one memory order weakened by one step, and what became of it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "execution/engine.h"
#include "scenario/findings.h"

namespace linsift::checker {

enum class MutantFate : std::uint8_t { kCaught, kSurvived, kNeverReached, kInconclusive };

struct Mutant {
  scheduler::AtomicSite site;
  std::optional<scheduler::MemoryOrder> weakened;  // Known wherever the site's order is.
  MutantFate fate = MutantFate::kNeverReached;
  std::uint64_t executions = 0;
  FailureKind kind = FailureKind::kNotLinearizable;  // If it was caught.
  std::string schedule = {};                         // The path, if one was saved.
  std::string reason = {};                           // If it is inconclusive.
};

// The orders that are one step weaker, and that an access of this kind can have.
std::vector<scheduler::MemoryOrder> weakenings(scheduler::AccessKind kind,
                                               scheduler::MemoryOrder order);

// In the order of the sites, none of them run yet. A site that is already relaxed has none, nor has
// an installed header that the test never ran, such as a test framework's.
std::vector<Mutant> plan_mutants(const std::vector<scheduler::AtomicSite>& sites);

}  // namespace linsift::checker
