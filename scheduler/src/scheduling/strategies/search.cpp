// Makes searches by name.
#include "strategies/search.h"

#include <algorithm>
#include <limits>

#include "strategies/depth_first.h"
#include "strategies/pct.h"
#include "strategies/pos.h"
#include "strategies/random_walk.h"
#include "strategies/sampler.h"
#include "strategies/surw.h"

namespace linsift::scheduler {

std::optional<SearchKind> search_named(std::string_view name) {
  const auto* found = std::find(kSearchNames.begin(), kSearchNames.end(), name);
  if (found == kSearchNames.end()) return std::nullopt;
  return static_cast<SearchKind>(found - kSearchNames.begin());
}

std::unique_ptr<Search> make_search(SearchKind kind, std::uint64_t seed,
                                    std::optional<int> preemptions) {
  switch (kind) {
    case SearchKind::kRandom:
      return std::make_unique<Sampler<RandomWalk>>(seed, preemptions);
    case SearchKind::kPct:
      return std::make_unique<Sampler<Pct>>(seed, preemptions);
    case SearchKind::kPos:
      return std::make_unique<Sampler<Pos>>(seed, preemptions);
    case SearchKind::kSurw:
      return std::make_unique<Sampler<Surw>>(seed, preemptions);
    case SearchKind::kDepthFirst:
      break;
  }
  return std::make_unique<DepthFirst>(preemptions.value_or(std::numeric_limits<int>::max()));
}

}  // namespace linsift::scheduler
