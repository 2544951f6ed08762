// Task: one search of one test, with its flags settled.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "execution/schedule.h"
#include "linsift/options.h"
#include "scenario/definition.h"
#include "scenario/notation.h"

namespace linsift::checker {

struct Task {
  bool exhaustive() const { return options.mode == Mode::kExhaustive; }

  const Definition& definition;
  Options options;
  std::vector<Scenario> fixed;  // They come first.
  bool generates = false;       // Whether others follow.
  std::optional<scheduler::Mutation> mutation = {};
  bool note_sites = false;
  std::uint64_t budget_divisor = 1;  // Divides the default budgets.
  bool isolated = false;             // Each execution gets a process of its own.
};

}  // namespace linsift::checker
