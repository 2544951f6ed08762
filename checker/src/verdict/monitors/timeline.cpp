// Ranks stamps, and finds where a thread orders what the stamps do not.
#include "monitors/timeline.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "monitors/large_vector.h"
#include "monitors/sorted_order.h"

namespace linsift::checker::monitors {
namespace {

struct Stamps {
  explicit Stamps(std::size_t size)
      : calls(with_capacity<std::int64_t>(size)), returns(with_capacity<std::int64_t>(size)) {}

  std::vector<std::int64_t> calls;
  std::vector<std::int64_t> returns;
};

// Time moves on only where a call follows a return, so it never passes the number of operations.
Timeline rank(const Stamps& stamps) {
  const std::size_t size = stamps.calls.size();
  const std::vector<Index> by_call = sorted_order(size, [&](Index i) { return stamps.calls[i]; });
  const std::vector<Index> by_ret = sorted_order(size, [&](Index i) { return stamps.returns[i]; });
  std::vector<Window> windows = with_size<Window>(size);
  Time now = 0;
  auto returning = by_ret.begin();
  for (const Index calling : by_call) {
    // The caller's own return stops this loop, if no other does.
    const auto before = returning;
    for (; stamps.returns[*returning] < stamps.calls[calling]; ++returning) {
      windows[*returning].ret = now;
    }
    now += returning != before ? 1 : 0;
    windows[calling].call = now;
  }
  for (; returning != by_ret.end(); ++returning) windows[*returning].ret = now;
  return {std::move(windows), now + 1};
}

std::optional<std::vector<Tie>> find_ties(const Subject& subject, const Stamps& stamps) {
  std::vector<Index> order = sorted_order(subject.size(), [&](Index i) { return stamps.calls[i]; });
  sort_by_key(order, [&](Index i) { return subject[i].thread; });
  std::vector<Tie> ties;
  for (std::size_t i = 1; i < order.size(); ++i) {
    const Operation& first = subject[order[i - 1]];
    const Operation& second = subject[order[i]];
    if (first.thread != second.thread) continue;
    if (first.pending || first.ret > second.call) return std::nullopt;
    if (first.ret == second.call) ties.push_back({order[i - 1], order[i]});
  }
  return ties;
}

}  // namespace

std::optional<Timing> Timing::of(const Subject& subject) {
  Stamps stamps(subject.size());
  std::vector<Index> pending;
  ThreadGaps gaps;
  bool has_gaps = true;
  std::int64_t latest = INT64_MIN;
  for (Index i = 0; i < subject.size(); ++i) {
    const Operation& operation = subject[i];
    subject.prefetch_after(i);
    const std::int64_t ret = operation.pending ? operation.call : operation.ret;
    if (!subject.is_understood(operation) || ret < operation.call) return std::nullopt;
    if (operation.pending) pending.push_back(i);
    has_gaps &= gaps.follows(operation);
    latest = std::max(latest, ret);
    stamps.calls.push_back(operation.call);
    stamps.returns.push_back(ret);
  }
  for (const Index i : pending) stamps.returns[i] = latest;
  std::optional<std::vector<Tie>> ties = has_gaps ? std::vector<Tie>() : find_ties(subject, stamps);
  if (!ties) return std::nullopt;
  return Timing{rank(stamps), std::move(*ties)};
}

// Within one time come the calls that are not tied, then each tie in turn, then the other returns.
Timeline Timing::with_ties() const {
  Stamps stamps(without_ties.windows.size());
  for (const Window& window : without_ties.windows) {
    stamps.calls.push_back(key_of_pair(window.call, 0));
    stamps.returns.push_back(key_of_pair(window.ret, UINT32_MAX));
  }
  std::uint32_t turn = 0;
  for (const Tie& tie : ties) {
    const Time time = without_ties.windows[tie.first].ret;
    stamps.returns[tie.first] = key_of_pair(time, ++turn);
    stamps.calls[tie.second] = key_of_pair(time, ++turn);
  }
  return rank(stamps);
}

bool Timing::is_interval_order(const Subject& subject) const {
  std::vector<Index> tied_at(without_ties.end, kNone);
  for (const Tie& tie : ties) {
    const Index other = std::exchange(tied_at[without_ties.windows[tie.first].ret], tie.first);
    if (other != kNone && subject[other].thread != subject[tie.first].thread) return false;
  }
  return true;
}

MonitorAnswer judge_order(std::vector<Index> order, const Timeline& timeline) {
  Time now = 0;
  Index called_last = kNone;
  for (const Index at : order) {
    const Window window = timeline.windows[at];
    if (window.ret < now) return reject({called_last, at});
    if (window.call > now) {
      now = window.call;
      called_last = at;
    }
  }
  return accept(std::move(order));
}

}  // namespace linsift::checker::monitors
