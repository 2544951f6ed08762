// Search: a strategy that lasts for many executions of one scenario.
//
//   while (budget_left() && search->start()) {
//     const Execution& execution = engine.run(workload, settings, *search, {});
//     search->learn(execution);
//   }
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include "execution/engine.h"
#include "execution/strategy.h"

namespace linsift::scheduler {

class Search : public Strategy {
 public:
  // Prepares the next execution, or answers that none is left. Sampling never runs out.
  virtual bool start() = 0;
  // Must follow each run, however it ended.
  virtual void learn(const Execution& execution) = 0;
};

enum class SearchKind : std::uint8_t { kRandom, kPct, kPos, kSurw, kDepthFirst };

// As --strategy spells them, in the order of SearchKind.
inline constexpr std::array<std::string_view, 5> kSearchNames = {"random", "pct", "pos", "surw",
                                                                 "dfs"};

std::optional<SearchKind> search_named(std::string_view name);

// No execution will have more than `preemptions`. A search learns the lengths and addresses of its
// executions, so it serves one scenario under one Settings.
std::unique_ptr<Search> make_search(SearchKind kind, std::uint64_t seed,
                                    std::optional<int> preemptions = std::nullopt);

}  // namespace linsift::scheduler
