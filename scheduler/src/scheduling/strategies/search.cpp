// The table of strategies, from which come the flag, the names and the default mix.
#include "strategies/search.h"

#include <array>

#include "strategies/delay.h"
#include "strategies/depth_first.h"
#include "strategies/pct.h"
#include "strategies/pos.h"
#include "strategies/random_walk.h"
#include "strategies/sampler.h"
#include "strategies/surw.h"

namespace linsift::scheduler {
namespace {

template <class Kind>
std::unique_ptr<Search> make(std::uint64_t seed, std::optional<int> preemptions) {
  return std::make_unique<Kind>(seed, preemptions);
}

// Add rows at the end: SearchKind and linsift::Strategy name the first ones by their places.
constexpr auto kSearches = std::to_array<SearchRow>({
    {"random", make<Sampler<RandomWalk>>, 1},
    {"pct", make<Sampler<Pct>>, 1},
    {"pos", make<Sampler<Pos>>, 2},
    {"surw", make<Sampler<Surw>>, 2},
    {"dfs", make<DepthFirst>, 0},  // Not drawn: the plan gives it the scenarios that are small.
    {"delay", make<Sampler<Delay>>, 1},
});

}  // namespace

std::span<const SearchRow> search_table() { return kSearches; }

SearchKind draw_search(Random& random) {
  std::uint64_t total = 0;
  for (const SearchRow& row : kSearches) total += row.share;
  std::size_t index = 0;
  for (std::uint64_t draw = random.below(total); draw >= kSearches[index].share; ++index) {
    draw -= kSearches[index].share;
  }
  return static_cast<SearchKind>(index);
}

std::unique_ptr<Search> make_search(SearchKind kind, std::uint64_t seed,
                                    std::optional<int> preemptions) {
  return kSearches.at(static_cast<std::size_t>(kind)).make(seed, preemptions);
}

}  // namespace linsift::scheduler
