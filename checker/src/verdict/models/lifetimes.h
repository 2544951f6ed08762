// Lifetimes: what a whole history tells, in advance, of when each item leaves a collection.
//
// A search that orders two overlapping pushes wrongly would otherwise learn so only at their pops,
// having tried every order of all the pushes between.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <tuple>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "models/built_in.h"
#include "models/machine.h"

namespace linsift::checker {

// Of one item. The default knows nothing.
struct Lifetime {
  std::int64_t earliest = INT64_MIN;       // It is still there until then.
  std::int64_t latest = Interval::kNever;  // It has come to the end below, or gone, by then.
  std::int64_t pushed = Interval::kNever;  // It has arrived by then.
  // Which pop takes it, if that is known: its thread, and its turn there, from 1.
  std::int32_t thread = 0;
  std::uint32_t turn = 0;
  std::uint32_t ahead = 0;  // In a strict queue: how many items surely leave before it.
  bool by_front = false;
  bool by_back = false;
  bool seen_on_top = false;  // By a stack's peek.
};

// Whether `a` is still there when `b` has come to its end.
constexpr bool outlasts(const Lifetime& a, const Lifetime& b) {
  return a.earliest > b.latest || (a.thread == b.thread && b.turn != 0 && a.turn > b.turn);
}

// Whether `ahead`, which is nearer the front, and `behind` cannot both meet their lifetimes.
constexpr bool clash(const Lifetime& ahead, const Lifetime& behind) {
  return (behind.by_front && (ahead.by_back || outlasts(ahead, behind))) ||
         (ahead.by_back && outlasts(behind, ahead));
}

class Lifetimes {
 public:
  // Of one value.
  struct Record {
    std::int64_t first_seen = Interval::kNever;
    std::uint32_t pushes = 0;  // That may take effect; the first state counts.
    std::uint32_t pops = 0;
    std::uint32_t lifetime = 0;  // Of its first item, the others' following. 0 if none is known.
    std::uint32_t tally = 0;     // Not 0 if it has several lifetimes. See Versions::tally().
    bool seen = false;           // By a pop or a peek.
    bool initial = false;

    // Whether pops with known results need every item of it.
    bool claimed() const { return pops >= pushes; }
  };

  void learn(Identity identity, std::span<const Word> initial, std::span<const Call> calls,
             std::span<Interval> intervals);

  // `word` must have been pushed, or be in the first state.
  const Record& of(Word word) const { return records_.find(word)->second; }
  const Lifetime& operator[](std::uint32_t index) const { return lifetimes_[index]; }
  // Whether `upper`, on a stack, would be in the way of a peek at the item with lifetime `lower`.
  bool hides(const Lifetime& upper, std::uint32_t lower) const;
  std::size_t tallies() const { return tallies_; }
  // Whether a result can depend on an item that no pop or peek is known to give.
  bool unseen_items_matter() const { return unseen_items_matter_; }

  std::size_t bytes() const {
    return records_.size() * 3 * (sizeof(Word) + sizeof(Record)) +
           lifetimes_.size() * sizeof(Lifetime);
  }

 private:
  // Returns the earliest call of a pop whose result is not known.
  std::int64_t count(std::span<const CollectionOp> accesses, std::span<const Call> calls,
                     std::span<const Interval> intervals);
  void date(Identity identity, std::int64_t first_unknown_pop, std::span<const Call> calls,
            std::span<const Interval> intervals);
  void note_peeks(std::span<const CollectionOp> accesses, std::span<const Call> calls,
                  std::span<const Interval> intervals);
  void count_ahead();
  void narrow_fifo(std::span<const Call> calls, std::span<Interval> intervals) const;

  absl::flat_hash_map<Word, Record> records_;
  std::vector<Lifetime> lifetimes_;
  std::vector<std::tuple<std::uint32_t, std::int64_t, std::int64_t>>
      tops_;  // Lifetime, call, return.
  std::size_t tallies_ = 0;
  bool unseen_items_matter_ = false;
};

}  // namespace linsift::checker
