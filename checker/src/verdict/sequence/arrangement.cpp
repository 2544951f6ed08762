// The order, the ends before each turn, and the faults.
#include "sequence/arrangement.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "search/frontier.h"

namespace linsift::checker {

Arrangement::Arrangement(const Actions& actions, std::span<const History::Edge> links)
    : predecessors_(links.empty() ? 0 : actions.all.size()), ends_(actions.all.size() + 1) {
  entries_.reserve(actions.all.size());
  for (const Action& action : actions.all) entries_.push_back({action.effect, action.interval});
  ends_[0].back = static_cast<std::int32_t>(actions.initial.size());
  for (const History::Edge& link : links) predecessors_[link.after].push_back(link.before);
  order_by_middles(links);
}

void Arrangement::order_by_middles(std::span<const History::Edge> links) {
  std::vector<Interval> intervals;
  std::vector<std::uint32_t> optional;
  for (std::uint32_t call = 0; call < entries_.size(); ++call) {
    intervals.push_back(entries_[call].interval);
    if (!intervals[call].required) optional.push_back(call);
  }
  std::ranges::sort(optional, std::greater(),
                    [&](std::uint32_t call) { return intervals[call].call; });
  Frontier frontier;
  frontier.reset(intervals, links);
  const auto append = [&](std::uint32_t call) {
    entries_[call].turn = entries_[call].first_turn = size();
    order_.push_back(call);
  };
  // A long call most often does its work at once, and then waits to return.
  constexpr std::uint32_t kLongestWait = 16;
  std::vector<std::uint32_t> waited(entries_.size());
  while (true) {
    for (; !optional.empty() && !frontier.is_waiting(optional.back()) &&
           (frontier.finished() || intervals[optional.back()].call < frontier.horizon());
         optional.pop_back()) {
      append(optional.back());
    }
    std::optional<std::pair<std::int64_t, std::uint32_t>> first;
    frontier.for_each_ready([&](std::uint32_t call) {
      const std::pair candidate(++waited[call] > kLongestWait
                                    ? intervals[call].call
                                    : std::midpoint(intervals[call].call, intervals[call].ret),
                                call);
      first = std::min(first.value_or(candidate), candidate);
    });
    if (!first) return;
    frontier.take(first->second);
    append(first->second);
  }
}

bool Arrangement::precedes(std::uint32_t a, std::uint32_t b) const {
  return entries_[a].interval.ret < entries_[b].interval.call ||
         (!predecessors_.empty() && std::ranges::count(predecessors_[b], a) > 0);
}

void Arrangement::advance() {
  const std::uint32_t call = order_[horizon_];
  ends_[horizon_ + 1] = effect(call).after(ends_[horizon_]);
  ++horizon_;
  set_faults(call, kWrongSize, has_wrong_size(call));
  enter(call);
}

void Arrangement::retreat_to(std::uint32_t turn) {
  for (; horizon_ > turn; --horizon_) {
    leave(order_[horizon_ - 1]);
    set_faults(order_[horizon_ - 1], kWrongSize | kWrongValue, false);
  }
}

void Arrangement::reset(std::uint32_t first, std::uint32_t last) {
  retreat_to(first);
  std::ranges::sort(std::span(order_).subspan(first, last - first), {},
                    [&](std::uint32_t call) { return entries_[call].first_turn; });
  for (std::uint32_t turn = first; turn < last; ++turn) entries_[order_[turn]].turn = turn;
}

void Arrangement::swap(std::uint32_t turn) {
  if (turn + 1 < horizon_) return swap_judged(turn);
  const std::uint32_t horizon = horizon_;
  const std::uint32_t first = order_[turn];
  retreat_to(turn);
  put(turn, order_[turn + 1]);
  put(turn + 1, first);
  if (horizon_ < horizon) advance();
}

void Arrangement::transpose(std::uint32_t turn) {
  const std::uint32_t a = order_[turn];
  const std::uint32_t b = order_[turn + 1];
  put(turn, b);
  put(turn + 1, a);
  ends_[turn + 1] = effect(b).after(ends_[turn]);
  set_faults(a, kWrongSize, has_wrong_size(a));
  set_faults(b, kWrongSize, has_wrong_size(b));
}

void Arrangement::exchange(std::uint32_t a, std::uint32_t b) {
  for (const std::uint32_t call : {a, b}) {
    if (turn_of(call) < horizon_) detach(call);
    set_faults(call, kWrongSize | kWrongValue, false);
  }
  const std::uint32_t turn = turn_of(a);
  put(turn_of(b), a);
  put(turn, b);
  for (const std::uint32_t call : {a, b}) {
    if (turn_of(call) >= horizon_) continue;
    set_faults(call, kWrongSize, has_wrong_size(call));
    attach(call);
  }
}

std::uint32_t Arrangement::faulty(std::uint64_t random) {
  std::erase_if(suspects_, [&](std::uint32_t call) {
    return !(entries_[call].listed = entries_[call].faults != 0);
  });
  return suspects_[random % suspects_.size()];
}

std::vector<Move> Arrangement::witness() const {
  std::vector<Move> moves;
  moves.reserve(size());
  for (const std::uint32_t call : order_) {
    const Effect::Kind kind = effect(call).kind;
    if (kind == Effect::Kind::kPop) {
      moves.push_back({call, 0, item_taken_by(call)});
    } else if (kind == Effect::Kind::kPush) {
      moves.push_back({call, 0, kDone});
    } else if (entries_[call].interval.required) {
      moves.push_back({call});
    }
  }
  return moves;
}

}  // namespace linsift::checker
