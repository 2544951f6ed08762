// Search: a strategy that lasts for many executions of one scenario.
//
//   while (budget_left() && search->start()) {
//     const Execution& execution = engine.run(workload, settings, *search, {});
//     search->learn(execution);
//   }
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "execution/engine.h"
#include "execution/strategy.h"
#include "linsift/random.h"

namespace linsift::scheduler {

class Search : public Strategy {
 public:
  // Prepares the next execution, or answers that none is left. Sampling never runs out.
  virtual bool start() = 0;
  // Must follow each run, however it ended.
  virtual void learn(const Execution& execution) = 0;
};

// The number of a row of search_table(). Only those that code asks for need a name here.
enum class SearchKind : std::uint8_t { kRandom, kPct, kPos, kSurw, kDepthFirst, kDelay };

struct SearchRow {
  std::string_view name;  // For --strategy, and in the pass line.
  std::unique_ptr<Search> (*make)(std::uint64_t seed, std::optional<int> preemptions);
  unsigned share;  // Its weight in the default mix.
};

std::span<const SearchRow> search_table();

// Draws a row in proportion to its share.
SearchKind draw_search(Random& random);

// No execution will have more than `preemptions`. A search learns the lengths and addresses of its
// executions, so it serves one scenario under one Settings.
std::unique_ptr<Search> make_search(SearchKind kind, std::uint64_t seed,
                                    std::optional<int> preemptions = std::nullopt);

}  // namespace linsift::scheduler
