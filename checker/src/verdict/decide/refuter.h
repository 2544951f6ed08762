// Refuter: shows that a part is illegal from a little of it, near where a search has stalled.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "decide/cuts.h"
#include "decide/slice.h"
#include "search/search.h"
#include "sequence/actions.h"
#include "sequence/relaxation.h"

namespace linsift::checker {

class Refuter {
 public:
  // What a slice, its cuts and a filtered copy take.
  static constexpr std::size_t kBytesPerOperation = 300;

  // All three must outlive it. `actions` is null unless the part is of a collection.
  Refuter(const Part& part, std::span<const History::Edge> links, const Actions* actions);

  // Operations at fault, as indices into the part's history, if it finds any within a few times
  // `steps`. `obstacle` is a position.
  std::optional<std::vector<std::uint32_t>> refute(std::uint32_t obstacle, std::uint64_t steps,
                                                   Budget& budget);

 private:
  std::optional<std::vector<std::uint32_t>> by_excerpts(std::size_t centre, std::uint32_t obstacle,
                                                        std::uint64_t steps, Budget& budget);
  std::optional<std::uint32_t> by_relaxation(std::size_t centre, Detail detail, std::uint64_t steps,
                                             Budget& budget);

  std::optional<std::vector<std::uint32_t>> by_thinning(const Slice& excerpt, std::uint32_t source,
                                                        std::uint64_t steps, Budget& budget);
  Search::Progress search(const Slice& excerpt, std::uint64_t steps, Budget& budget);

  std::uint64_t draws_ = 0;
  Slice slice_;
  std::span<const History::Edge> links_;
  const Actions* actions_;
  Cuts cuts_;
  std::vector<std::int64_t> returns_;
  std::unique_ptr<Machine> machine_;
  Search search_;
  ExtraOrder excerpt_links_;
};

}  // namespace linsift::checker
