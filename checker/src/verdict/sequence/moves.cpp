// The local search's small moves, which change the order only near a fault or its push.
#include <algorithm>

#include "sequence/local_search.h"

namespace linsift::checker {
namespace {

constexpr int kMostFaults = 6;
constexpr std::uint32_t kMeanOffset = 2;

}  // namespace

void LocalSearch::move() {
  if (const auto blocker = std::exchange(in_the_way_, std::nullopt); blocker && below(2) == 0) {
    return slide(blocker->first, blocker->second);
  }
  const std::uint32_t call = choose_near(order_.faulty(below(UINT32_MAX)));
  const bool forward = order_.turn_of(call) < order_.horizon() && below(2) == 0;
  if (below(4) == 0) exchange_with_equal(call, forward);
  slide(call, forward);
}

// Near the read that is at fault, or near the write that it saw. Those that have the value which
// the other side wants come up more often.
std::uint32_t LocalSearch::choose_near(std::uint32_t fault) {
  std::uint32_t centre = fault;
  std::uint32_t other = order_.source_of(fault).value_or(fault);
  if (below(2) == 0) std::swap(centre, other);
  const std::uint32_t turn = order_.turn_of(centre);
  const auto at = [&](std::int64_t offset) {
    return order_.at(
        static_cast<std::uint32_t>(std::clamp<std::int64_t>(turn + offset, 0, order_.size() - 1)));
  };
  const std::int64_t sign = below(2) == 0 ? 1 : -1;
  const std::uint32_t way = below(10);
  if (way < 6 && centre != other) {
    const Word wanted = order_.effect(other).value;
    for (std::int64_t distance = 1; distance <= kNear; ++distance) {
      for (const std::uint32_t call : {at(sign * distance), at(-sign * distance)}) {
        if (order_.effect(call).value == wanted && call != other && below(4) != 0) return call;
      }
    }
  }
  return way >= 8 ? centre : at(sign * (1 + geometric(kMeanOffset)));
}

// Takes the call as far as it may go, and leaves it at the first place with fewer faults, or else
// at one drawn by its number of faults.
void LocalSearch::slide(std::uint32_t call, bool forward) {
  const std::uint32_t start = order_.turn_of(call);
  const int faults = order_.faults();
  const std::uint32_t last = std::min(order_.horizon(), order_.size() - 1);
  std::uint32_t chosen = start;
  double total = 0.5;
  std::uint32_t turn = start;
  for (std::uint32_t left = kNear << 2 * std::min(geometric(1) / 2, 8U); left > 0;
       --left, ++steps_) {
    if (forward ? turn >= last : turn == 0) break;
    const std::uint32_t neighbour = order_.at(forward ? turn + 1 : turn - 1);
    if (forward ? order_.precedes(call, neighbour) : order_.precedes(neighbour, call)) {
      in_the_way_ = {neighbour, forward};
      break;
    }
    order_.swap(forward ? turn++ : --turn);
    if (order_.faults() < faults) {
      chosen = turn;
      break;
    }
    if (order_.faults() > kMostFaults || turn > last) continue;
    double odds = 1;
    for (int added = faults; added < order_.faults(); ++added) odds *= fault_odds_;
    total += odds;
    if (below(UINT32_MAX) * total < odds * UINT32_MAX) chosen = turn;
  }
  for (; turn != chosen; ++steps_) order_.swap(forward ? --turn : turn++);
  if (chosen != start) displaced_.emplace_back(start, call);
  for (turn = start; turn != chosen; forward ? ++turn : --turn) {
    displaced_.emplace_back(forward ? turn + 1 : turn - 1, order_.at(turn));
  }
}

// That changes no result, but can leave each of the two more room.
void LocalSearch::exchange_with_equal(std::uint32_t call, bool forward) {
  if (order_.effect(call).reads() && order_.effect(call).value == kAny) return;
  const std::uint32_t start = order_.turn_of(call);
  const auto in_order = [&](std::uint32_t a, std::uint32_t b) {
    return forward ? order_.precedes(a, b) : order_.precedes(b, a);
  };
  const auto at = [&](std::uint32_t distance) {
    return order_.at(forward ? start + distance : start - distance);
  };
  const std::uint32_t room = std::min(kNear, forward ? order_.size() - 1 - start : start);
  for (std::uint32_t distance = 1; distance <= room && !in_order(call, at(distance)); ++distance) {
    const std::uint32_t other = at(distance);
    if (order_.effect(other) != order_.effect(call)) continue;
    std::uint32_t between = 1;
    while (between < distance && !in_order(at(between), other)) ++between;
    if (between < distance) continue;
    displaced_.emplace_back(start, call);
    displaced_.emplace_back(order_.turn_of(other), other);
    return order_.exchange(call, other);
  }
}

}  // namespace linsift::checker
