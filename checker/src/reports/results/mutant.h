// A mutant: the test with one memory order weakened by one step, and what became of it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "execution/engine.h"
#include "results/failure.h"

namespace linsift::checker {

enum class MutantResult : std::uint8_t { kCaught, kSurvived, kNeverReached, kInconclusive };

struct Mutant {
  scheduler::AtomicSite site;
  std::optional<scheduler::MemoryOrder> weakened;  // Known wherever the site's order is.
  MutantResult result = MutantResult::kNeverReached;
  std::uint64_t executions = 0;
  FailureKind kind = FailureKind::kNotLinearizable;  // If it was caught.
  std::string schedule = {};                         // The path, if one was saved.
  std::string reason = {};                           // If it is inconclusive.
};

struct MutationRun {
  std::vector<Mutant> mutants;
  // What the runs could see, which bounds what a survivor means.
  bool weak_memory = true;
  bool races = true;
};

}  // namespace linsift::checker
