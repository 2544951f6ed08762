// Frontier: which of the required calls are done, and which may come next.
//
// The calls are ranked by return, and the level is the first rank not done. Whatever is done past
// the level overlaps that call, so the level and one bit for each call that overlaps it say all.
// Calls that overlap get different bits, or slots, so a key is as long as the history is wide.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "linsift/history.h"
#include "models/machine.h"

namespace linsift::checker {

// A call is named by its position in the intervals.
class Frontier {
 public:
  void reset(std::span<const Interval> intervals, std::span<const History::Edge> links);

  bool finished() const { return level_ == ranked_.size(); }
  std::uint32_t level() const { return level_; }
  std::size_t levels() const { return ranked_.size(); }
  std::uint32_t call_at(std::size_t level) const { return ranked_[level].position; }
  std::uint32_t rank_of(std::uint32_t position) const { return ranks_[position]; }
  // Nothing called after this can come next.
  std::int64_t horizon() const { return finished() ? Interval::kNever : ranked_[level_].ret; }
  // With the level, which calls are done.
  std::span<const std::uint64_t> key() const { return open_; }

  bool is_linked(std::uint32_t position) const { return linked_ && preceded_[position] != 0; }
  bool is_waiting(std::uint32_t position) const { return linked_ && waiting_[position] != 0; }

  // Visits each required call that may come next. `visit` may take() that call; the calls that this
  // lets in may or may not be visited.
  template <class Visit>
  void for_each_ready(Visit visit) const {
    for (std::size_t word = 0; word < open_.size(); ++word) {
      for (std::uint64_t bits = open_[word]; bits != 0; bits &= bits - 1) {
        const std::uint32_t position = occupants_[64 * word + std::countr_zero(bits)];
        if (!is_waiting(position)) visit(position);
      }
    }
  }

  // Returns whether that may have let in other calls.
  bool take(std::uint32_t position) {
    const std::uint32_t rank = ranks_[position];
    ranked_[rank].done = true;
    flip(ranked_[rank].slot);
    if (linked_) release(position, -1);
    if (rank != level_) return linked_;
    while (!finished() && ranked_[level_].done) ++level_;
    return admit() || linked_;
  }

  // Undoes the latest take().
  void give_back(std::uint32_t position) {
    const std::uint32_t rank = ranks_[position];
    if (rank < level_) {
      level_ = rank;
      while (arrivals_[arrived_ - 1].call > ranked_[rank].ret) {
        flip(ranked_[arrivals_[--arrived_].rank].slot);
      }
    }
    ranked_[rank].done = false;
    open(rank);
    if (linked_) release(position, 1);
  }

  std::size_t bytes() const {
    return ranked_.size() * (sizeof(Ranked) + sizeof(Arrival) + sizeof(std::uint32_t)) +
           (linked_ ? (3 * waiting_.size() + successors_.size()) * sizeof(std::uint32_t) : 0);
  }

 private:
  struct Ranked {
    std::int64_t ret;
    std::uint32_t position;
    std::uint32_t slot : 31;
    bool done : 1;
  };
  struct Arrival {
    std::int64_t call;
    std::uint32_t rank;
  };

  void assign_slots();
  void index_links(std::size_t count, std::span<const History::Edge> links);

  void flip(std::uint32_t slot) { open_[slot / 64] ^= std::uint64_t{1} << slot % 64; }
  void open(std::uint32_t rank) {
    occupants_[ranked_[rank].slot] = ranked_[rank].position;
    flip(ranked_[rank].slot);
  }
  bool admit() {
    const std::size_t before = arrived_;
    const std::int64_t limit = horizon();
    for (; arrived_ < arrivals_.size() && arrivals_[arrived_].call <= limit; ++arrived_) {
      open(arrivals_[arrived_].rank);
    }
    return arrived_ != before;
  }
  void release(std::uint32_t position, int change) {
    for (std::uint32_t i = first_successor_[position]; i < first_successor_[position + 1]; ++i) {
      waiting_[successors_[i]] += change;
    }
  }

  std::vector<Ranked> ranked_;
  std::vector<Arrival> arrivals_;     // By call.
  std::vector<std::uint32_t> ranks_;  // By position.
  std::uint32_t level_ = 0;
  std::size_t arrived_ = 0;
  std::vector<std::uint64_t> open_;       // The slots of calls that have arrived and are not done.
  std::vector<std::uint32_t> occupants_;  // By slot.
  std::vector<std::uint32_t> free_slots_;

  bool linked_ = false;
  std::vector<std::uint32_t> preceded_;  // By position: how many links lead to it,
  std::vector<std::uint32_t> waiting_;   // and how many of those start at a call not done.
  std::vector<std::uint32_t> first_successor_;
  std::vector<std::uint32_t> successors_;
};

}  // namespace linsift::checker
