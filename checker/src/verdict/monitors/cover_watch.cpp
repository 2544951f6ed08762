// Each time and each window is reported once, at a cost logarithmic in their number.
#include "monitors/cover_watch.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "monitors/large_vector.h"

namespace linsift::checker::monitors {
namespace {

// An excess that no taking away can use up: run_monitor admits fewer than half as many operations.
constexpr std::int32_t kSpent = 1 << 30;

}  // namespace

CoverWatch::CoverWatch(const Collection& collection, int allowed, std::span<const Watched> watched)
    : first_time_leaf_(std::bit_ceil(std::size_t{collection.end} + 1)),
      excess_(with_size<std::int32_t>(2 * first_time_leaf_)),
      first_window_leaf_(std::bit_ceil(watched.size() + 1)),
      reach_(with_size<Time>(2 * first_window_leaf_)),
      names_(watched.size()),
      called_by_(collection.end + 1) {
  const std::span<std::int32_t> times = std::span(excess_).subspan(first_time_leaf_);
  times[0] = -allowed;
  for (const Item& item : collection.items) {
    if (item.held_after() >= item.held_before()) continue;
    ++times[item.held_after() + 1];
    --times[item.held_before()];
  }
  std::partial_sum(times.begin(), times.end(), times.begin());
  std::fill(times.begin() + collection.end + 1, times.end(), kSpent);
  for (std::size_t node = first_time_leaf_ - 1; node > 0; --node) settle(node);

  for (const Watched& one : watched) ++called_by_[one.window.call];
  std::exclusive_scan(called_by_.begin(), called_by_.end(), called_by_.begin(), Index{0});
  for (const Watched& one : watched) {
    const Index place = called_by_[one.window.call]++;
    names_[place] = one.name;
    reach_[first_window_leaf_ + place] = one.window.ret + 1;
  }
  for (std::size_t node = first_window_leaf_ - 1; node > 0; --node) {
    reach_[node] = std::max(reach_[2 * node], reach_[2 * node + 1]);
  }
}

// Moves what both children have in common up into `node`.
void CoverWatch::settle(std::size_t node) {
  const std::int32_t common = std::min(excess_[2 * node], excess_[2 * node + 1]);
  excess_[2 * node] -= common;
  excess_[2 * node + 1] -= common;
  excess_[node] += common;
}

void CoverWatch::take_away(const Item& item) {
  // Climbs from the two times just outside the cover, lowering the siblings that lie between them.
  std::size_t left = first_time_leaf_ + item.held_after();
  std::size_t right = first_time_leaf_ + item.held_before();
  while ((left ^ right) != 1) {
    excess_[left ^ 1] -= static_cast<std::int32_t>(~left & 1);
    excess_[right ^ 1] -= static_cast<std::int32_t>(right & 1);
    settle(left /= 2);
    settle(right /= 2);
  }
  while (left > 1) settle(left /= 2);
}

void CoverWatch::collect(std::vector<Report>& reports) {
  if (excess_[1] <= 0) descend(1, 0, reports);
}

void CoverWatch::descend(std::size_t node, std::int32_t above, std::vector<Report>& reports) {
  if (node >= first_time_leaf_) {
    excess_[node] = kSpent - above;
    report_at(static_cast<Time>(node - first_time_leaf_), reports);
    return;
  }
  above += excess_[node];
  for (const std::size_t child : {2 * node, 2 * node + 1}) {
    if (above + excess_[child] <= 0) descend(child, above, reports);
  }
  settle(node);
}

void CoverWatch::report_at(Time time, std::vector<Report>& reports) {
  // The windows that have begun lie under the left siblings on the way up from the first that has
  // not.
  for (std::size_t node = first_window_leaf_ + called_by_[time]; node > 1;) {
    node >>= std::countr_zero(node);
    if (node == 1) break;
    if (reach_[--node] <= time) continue;
    report_under(node, time, reports);
    for (std::size_t up = node / 2; up > 0; up /= 2) {
      const Time reach = std::max(reach_[2 * up], reach_[2 * up + 1]);
      if (reach_[up] == reach) break;
      reach_[up] = reach;
    }
  }
}

void CoverWatch::report_under(std::size_t node, Time time, std::vector<Report>& reports) {
  if (node >= first_window_leaf_) {
    reach_[node] = 0;
    reports.push_back({names_[node - first_window_leaf_], time});
    return;
  }
  for (const std::size_t child : {2 * node, 2 * node + 1}) {
    if (reach_[child] > time) report_under(child, time, reports);
  }
  reach_[node] = std::max(reach_[2 * node], reach_[2 * node + 1]);
}

}  // namespace linsift::checker::monitors
