// Puts a part before the monitor of its model, if that has one.
#pragma once

#include <optional>

#include "decide/checker.h"
#include "linsift/history.h"
#include "models/specification.h"
#include "search/budget.h"

namespace linsift::checker {

// Below this many operations the search is done before a monitor has set out.
inline constexpr std::size_t kFewestToMonitor = 24;

bool has_monitor(const Specification& specification);

// Returns whether it decided, within the budget. It makes no pass over the operations itself, and
// they need not be valid.
bool monitor(const Specification& specification, const Value& init, const History& history,
             bool wants_witness, const Budget& budget, Decision& decision);

}  // namespace linsift::checker
