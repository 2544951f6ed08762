// A search climbs until some word has a bit on the wanted side, and then descends from that bit.
#include "monitors/time_set.h"

#include <bit>
#include <cstddef>

namespace linsift::checker::monitors {
namespace {

constexpr Time kBits = 64;

std::uint64_t bit(Time place) { return std::uint64_t{1} << place % kBits; }
std::uint64_t bits_below(Time place) { return bit(place) - 1; }
std::uint64_t bits_above(Time place) { return ~(bit(place) | bits_below(place)); }

}  // namespace

TimeSet TimeSet::only_ends(Time end) {
  TimeSet set;
  Time last = end;
  do {
    last /= kBits;
    set.levels_.emplace_back(last + 1);
  } while (last != 0);
  set.insert(0);
  set.insert(end);
  return set;
}

TimeSet TimeSet::all(Time end) {
  TimeSet set = only_ends(end);
  Time last = end;
  for (std::vector<std::uint64_t>& level : set.levels_) {
    level.assign(level.size(), UINT64_MAX);
    level.back() = ~bits_above(last);
    last /= kBits;
  }
  return set;
}

void TimeSet::insert(Time time) {
  for (std::vector<std::uint64_t>& level : levels_) {
    level[time / kBits] |= bit(time);
    time /= kBits;
  }
}

void TimeSet::erase_between(Time after, Time before) {
  if (after >= before) return;
  for (Time time = at_or_after(after + 1); time < before; time = at_or_after(time)) {
    std::uint64_t doomed = ~bits_below(time);
    if (time / kBits == before / kBits) doomed &= bits_below(before);
    Time word = time / kBits;
    for (std::vector<std::uint64_t>& level : levels_) {
      if ((level[word] &= ~doomed) != 0) break;
      doomed = bit(word);
      word /= kBits;
    }
  }
}

Time TimeSet::at_or_after(Time time) const {
  std::size_t level = 0;
  std::uint64_t word = levels_[0][time / kBits] & ~bits_below(time);
  while (word == 0) {
    time /= kBits;
    word = levels_[++level][time / kBits] & bits_above(time);
  }
  time = time / kBits * kBits + std::countr_zero(word);
  while (level > 0) time = time * kBits + std::countr_zero(levels_[--level][time]);
  return time;
}

Time TimeSet::at_or_before(Time time) const {
  const auto highest = [](std::uint64_t word) { return kBits - 1 - std::countl_zero(word); };
  std::size_t level = 0;
  std::uint64_t word = levels_[0][time / kBits] & ~bits_above(time);
  while (word == 0) {
    time /= kBits;
    word = levels_[++level][time / kBits] & bits_below(time);
  }
  time = time / kBits * kBits + highest(word);
  while (level > 0) time = time * kBits + highest(levels_[--level][time]);
  return time;
}

}  // namespace linsift::checker::monitors
