#include "results/coverage.h"

#include <algorithm>
#include <iterator>
#include <tuple>

namespace linsift::checker {

LineTotals CodeCoverage::totals() const {
  LineTotals totals;
  for (const CoveredLine& line : lines) {
    if (!line.reachable) continue;
    ++totals.lines;
    totals.ran += line.times > 0 ? 1 : 0;
    totals.overlapped += line.overlapped > 0 ? 1 : 0;
  }
  return totals;
}

std::vector<CoveredLine> merged(std::span<const CoveredLine> a, std::span<const CoveredLine> b) {
  const auto place = [](const CoveredLine& line) { return std::tie(line.file, line.line); };
  std::vector<CoveredLine> all;
  std::ranges::merge(a, b, std::back_inserter(all), {}, place, place);
  std::vector<CoveredLine> sums;
  for (const CoveredLine& line : all) {
    if (sums.empty() || place(sums.back()) != place(line)) {
      sums.push_back(line);
      continue;
    }
    CoveredLine& sum = sums.back();
    sum.reachable |= line.reachable;
    sum.times += line.times;
    sum.overlapped += line.overlapped;
    sum.succeeded += line.succeeded;
    sum.failed += line.failed;
  }
  return sums;
}

}  // namespace linsift::checker
