// Tries ever wider surroundings of the obstacle, in two ways.
#include "decide/refuter.h"

#include <algorithm>

namespace linsift::checker {

Refuter::Refuter(const Part& part, std::span<const History::Edge> links, const Actions* actions)
    : slice_(part),
      links_(links),
      actions_(actions),
      cuts_(slice_),
      returns_(slice_.returns()),
      machine_(part.specification.machine()),
      search_(*machine_) {}

std::optional<std::vector<std::uint32_t>> Refuter::refute(std::uint32_t obstacle,
                                                          std::uint64_t steps, Budget& budget) {
  if (returns_.empty()) return std::nullopt;
  const Operation& operation = slice_[obstacle];
  const std::size_t centre =
      std::ranges::lower_bound(returns_, operation.pending ? operation.call : operation.ret) -
      returns_.begin();
  if (auto excerpt = by_excerpts(centre, obstacle, steps, budget)) return excerpt;
  if (actions_ == nullptr) return std::nullopt;
  std::optional<std::uint32_t> fault = by_relaxation(centre, Detail::kSizes, 8 * steps, budget);
  if (!fault && actions_->layout == Layout::kRow)
    fault = by_relaxation(centre, Detail::kValues, 32 * steps, budget);
  if (!fault) return std::nullopt;
  return std::vector{slice_.sources()[*fault]};
}

Search::Progress Refuter::search(const Slice& excerpt, std::uint64_t steps, Budget& budget) {
  excerpt_links_.find(excerpt.part());
  search_.begin(excerpt.part(), excerpt_links_.edges(), true);
  budget.steps += excerpt.size();
  return search_.run(budget, steps, 4 * steps);
}

// An excerpt keeps all that is done with its values, so this is strongest where those are distinct.
std::optional<std::vector<std::uint32_t>> Refuter::by_excerpts(std::size_t centre,
                                                               std::uint32_t obstacle,
                                                               std::uint64_t steps,
                                                               Budget& budget) {
  for (std::size_t width = 4; 2 * width < returns_.size() && 16 * width < steps; width *= 3) {
    const Slice excerpt =
        cuts_.around(returns_[centre - std::min(centre, width)],
                     returns_[std::min(centre + width, returns_.size() - 1)], width / 2);
    if (excerpt.size() == slice_.size() || !budget.allows(0)) break;
    const Search::Progress progress = search(excerpt, steps, budget);
    if (progress == Search::Progress::kIllegal) {
      return excerpt.size() <= 16 * width ? excerpt.sources()
                                          : std::vector{slice_.sources()[obstacle]};
    }
    if (progress != Search::Progress::kLegal)
      return by_thinning(excerpt, slice_.sources()[obstacle], steps, budget);
  }
  return std::nullopt;
}

// Most faults involve only two or three values. Where too many calls overlap for the search, a
// random few of the values may hold them.
std::optional<std::vector<std::uint32_t>> Refuter::by_thinning(const Slice& excerpt,
                                                               std::uint32_t source,
                                                               std::uint64_t steps,
                                                               Budget& budget) {
  constexpr std::uint64_t kStepsForOne = 512;
  const Cuts cuts(excerpt);
  std::vector<bool> units(cuts.units());
  Budget share = budget.share(2 * steps);
  std::optional<std::vector<std::uint32_t>> faults;
  while (!faults && !units.empty() && share.allows(0)) {
    const std::uint64_t odds = 2 + mix(++draws_) % 4;
    for (auto&& is_kept : units) is_kept = mix(++draws_) % odds == 0;
    if (const std::optional<std::uint32_t> position = excerpt.find(source))
      cuts.mark(*position, units);
    const Slice thinned = cuts.keeping(units);
    share.steps += excerpt.size();
    if (search(thinned, kStepsForOne, share) == Search::Progress::kIllegal)
      faults = thinned.sources();
  }
  budget.steps = share.steps;
  return faults;
}

// The stretch must reach back to where the items at fault were pushed, which is not known.
std::optional<std::uint32_t> Refuter::by_relaxation(std::size_t centre, Detail detail,
                                                    std::uint64_t steps, Budget& budget) {
  Budget share = budget.share(steps);
  std::optional<std::uint32_t> fault;
  for (std::size_t width = 0; !fault && share.allows(0); width = 4 * width + 1) {
    const std::int64_t from = width < centre ? returns_[centre - width] : INT64_MIN;
    const std::size_t last =
        std::min(centre + std::min(width, 32 + width / 8), returns_.size() - 1);
    fault = refute_between(*actions_, links_, from, returns_[last], detail, share);
    if (width >= centre && last + 1 == returns_.size()) break;
  }
  budget.steps = share.steps;
  return fault;
}

}  // namespace linsift::checker
