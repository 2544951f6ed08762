// How much of the code under test a run reached.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "execution/reach.h"

namespace linsift::checker {

using scheduler::CoveredLine;

struct LineTotals {
  std::uint64_t lines = 0;
  std::uint64_t ran = 0;
  std::uint64_t overlapped = 0;  // They ran while another operation was in progress.
};

struct CodeCoverage {
  // Of the lines that are reachable.
  LineTotals totals() const;

  std::vector<CoveredLine> lines;  // By file and line. None if the code has no hooks for it.
  // When sampling: the last execution that had a new edge or pair of sites, from 1.
  std::optional<std::uint64_t> last_new;
};

// The sum of the two, in the same order.
std::vector<CoveredLine> merged(std::span<const CoveredLine> a, std::span<const CoveredLine> b);

}  // namespace linsift::checker
