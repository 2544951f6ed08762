// Lays out a history's calls for the search.
#include "search/frontier.h"

#include <algorithm>
#include <numeric>

namespace linsift::checker {
namespace {

// Stable. Histories come nearly sorted, which makes an insertion sort linear; one that does not is
// left to the library.
template <class T, class Key>
void sort_by(std::vector<T>& items, Key key) {
  std::size_t moves_left = 16 * items.size() + 512;
  for (std::size_t i = 1; i < items.size(); ++i) {
    const T item = items[i];
    std::size_t at = i;
    for (; at > 0 && item.*key < items[at - 1].*key; --at) items[at] = items[at - 1];
    items[at] = item;
    if (i - at > moves_left) {
      std::ranges::stable_sort(items, {}, key);
      return;
    }
    moves_left -= i - at;
  }
}

}  // namespace

void Frontier::reset(std::span<const Interval> intervals, std::span<const History::Edge> links) {
  ranked_.clear();
  ranked_.reserve(intervals.size());
  for (std::uint32_t i = 0; i < intervals.size(); ++i) {
    if (intervals[i].required) ranked_.push_back({intervals[i].ret, i, 0, false});
  }
  sort_by(ranked_, &Ranked::ret);

  ranks_.resize(intervals.size());
  arrivals_.resize(ranked_.size());
  for (std::uint32_t rank = 0; rank < ranked_.size(); ++rank) {
    ranks_[ranked_[rank].position] = rank;
    arrivals_[rank] = {intervals[ranked_[rank].position].call, rank};
  }
  sort_by(arrivals_, &Arrival::call);

  assign_slots();
  linked_ = !links.empty();
  if (linked_) index_links(intervals.size(), links);
  level_ = 0;
  arrived_ = 0;
  admit();
}

void Frontier::assign_slots() {
  std::uint32_t slots = 0;
  if (ranked_.size() <= 64) {
    for (Ranked& each : ranked_) each.slot = slots++ & 63;
  } else {
    free_slots_.clear();
    std::size_t passed = 0;
    for (const Arrival& arrival : arrivals_) {
      for (; ranked_[passed].ret < arrival.call; ++passed) {
        free_slots_.push_back(ranked_[passed].slot);
      }
      if (free_slots_.empty()) free_slots_.push_back(slots++);
      ranked_[arrival.rank].slot = free_slots_.back() & INT32_MAX;
      free_slots_.pop_back();
    }
  }
  open_.assign((slots + 63) / 64, 0);
  occupants_.resize(slots);
}

void Frontier::index_links(std::size_t count, std::span<const History::Edge> links) {
  preceded_.assign(count, 0);
  first_successor_.assign(count + 1, 0);
  for (const History::Edge& link : links) {
    ++preceded_[link.after];
    ++first_successor_[link.before];
  }
  waiting_ = preceded_;
  std::partial_sum(first_successor_.begin(), first_successor_.end(), first_successor_.begin());
  successors_.resize(links.size());
  for (const History::Edge& link : links) successors_[--first_successor_[link.before]] = link.after;
}

}  // namespace linsift::checker
