// Follows every order of a stretch of a collection's history at once, to show that none is legal.
//
// A configuration is a set of calls done. It does not list its possible contents, which are too
// many: they are the paths of one shared graph, from any of its front nodes to any of its back
// nodes, as in Tomita's graph-structured stack. That forgets which front goes with which back, and
// the stretch starts with items of unknown values. So it may accept what is illegal, but never
// rejects what is legal.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "linsift/history.h"
#include "search/budget.h"
#include "sequence/actions.h"

namespace linsift::checker {

enum class Detail : std::uint8_t { kSizes, kValues };  // The second needs Layout::kRow.

// The position of a call, returning between `from` and `to`, that no order gets past. Nothing if
// there may be an order, if over 64 calls are open at once, or if the budget is spent first.
std::optional<std::uint32_t> refute_between(const Actions& actions,
                                            std::span<const History::Edge> links, std::int64_t from,
                                            std::int64_t to, Detail detail, Budget& budget);

}  // namespace linsift::checker
