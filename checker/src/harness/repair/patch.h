// Writes changes of memory orders as a patch of the user's source.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "execution/schedule.h"

namespace linsift::checker {

// `source` with the orders of one line changed. All `changes` are of that line and, but for the two
// of a compare-exchange, of one call. Nothing if an order is not written in the call: it may be a
// parameter, or a constant that other code uses too. The number of lines stays the same.
std::optional<std::string> with_orders(const std::string& source,
                                       std::span<const scheduler::Mutation> changes);

struct Patch {
  std::string text;                          // A unified diff. Empty if nothing could be changed.
  std::string root;                          // The directory in which `git apply` takes it.
  std::vector<scheduler::Mutation> by_hand;  // The changes that it lacks.
};

// `changes` are sorted by file, line and kind.
Patch patch_for(std::span<const scheduler::Mutation> changes);

}  // namespace linsift::checker
