// Arrangement: an order of all the calls of a collection that keeps to their times, with a count of
// the calls that are illegal in it. Swapping two neighbours takes constant time, however far away
// the results that it changes. Only the calls before a horizon are judged.
//
// This class judges the size at each call. A subclass judges the values.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "search/witness.h"
#include "sequence/actions.h"

namespace linsift::checker {

// A call is named by its position in the actions, and has a turn in the order.
class Arrangement {
 public:
  static constexpr std::size_t kBytesPerCall = 240;

  // Starts with each call near the middle of its interval.
  Arrangement(const Actions& actions, std::span<const History::Edge> links);
  virtual ~Arrangement() = default;

  // Less than the number of calls only if the links have a cycle.
  std::uint32_t size() const { return static_cast<std::uint32_t>(order_.size()); }
  std::uint32_t at(std::uint32_t turn) const { return order_[turn]; }
  std::uint32_t turn_of(std::uint32_t call) const { return entries_[call].turn; }
  const Effect& effect(std::uint32_t call) const { return entries_[call].effect; }
  bool precedes(std::uint32_t a, std::uint32_t b) const;

  std::uint32_t horizon() const { return horizon_; }
  void advance();
  void retreat_to(std::uint32_t turn);

  // Of the calls at `turn` and after it. The first must not precede the second.
  void swap(std::uint32_t turn);
  // Of any two calls with equal effects, which must say what they read.
  void exchange(std::uint32_t a, std::uint32_t b);
  // These two need a call, or a turn, at or past the horizon.
  void set_effect(std::uint32_t call, const Effect& effect) { entries_[call].effect = effect; }
  void put(std::uint32_t turn, std::uint32_t call) {
    order_[turn] = call;
    entries_[call].turn = turn;
  }

  // Retreats to `first`, and gives the calls from there up to `last` their first order again.
  void reset(std::uint32_t first, std::uint32_t last);

  int faults() const { return faults_; }
  // One of the calls at fault, of which there must be some.
  std::uint32_t faulty(std::uint64_t random);
  // These four need a call before the horizon.
  bool has_wrong_size(std::uint32_t call) const { return !effect(call).allows(ends_before(call)); }
  // How many items too many the collection holds at the call. Negative for too few.
  std::int32_t excess_at(std::uint32_t call) const {
    const std::int32_t size = ends_before(call).size();
    return size - std::max(std::min(size, effect(call).most_size),
                           std::min(effect(call).least_size, size + 64));
  }
  // A number for what it writes or reads. Calls with close numbers bear on each other.
  virtual std::int32_t cell_of(std::uint32_t call) const = 0;
  // The call whose item it reads, if that is a matter of order.
  virtual std::optional<std::uint32_t> source_of(std::uint32_t /*call*/) const { return {}; }

  // Once all are judged, with no fault.
  std::vector<Move> witness() const;

 protected:
  // The call has become the last before the horizon, or is about to stop being that.
  virtual void enter(std::uint32_t call) = 0;
  virtual void leave(std::uint32_t call) = 0;
  // Both calls are before the horizon. It must use transpose().
  virtual void swap_judged(std::uint32_t turn) = 0;
  // A call is about to give its turn to an equal one, or has been given one.
  virtual void detach(std::uint32_t call) = 0;
  virtual void attach(std::uint32_t call) = 0;
  virtual Word item_taken_by(std::uint32_t pop) const = 0;

  void transpose(std::uint32_t turn);
  Ends ends_before(std::uint32_t call) const { return ends_[turn_of(call)]; }
  void set_wrong_value(std::uint32_t call, bool wrong) { set_faults(call, kWrongValue, wrong); }

 private:
  static constexpr std::uint8_t kWrongSize = 1;
  static constexpr std::uint8_t kWrongValue = 2;

  struct Entry {
    Effect effect;
    Interval interval;
    std::uint32_t turn = 0;
    std::uint32_t first_turn = 0;
    std::uint8_t faults = 0;
    bool listed = false;  // In suspects_.
  };

  void order_by_middles(std::span<const History::Edge> links);
  void set_faults(std::uint32_t call, std::uint8_t bits, bool are_set) {
    Entry& entry = entries_[call];
    faults_ -= entry.faults != 0 ? 1 : 0;
    entry.faults = are_set ? entry.faults | bits : entry.faults & ~bits;
    faults_ += entry.faults != 0 ? 1 : 0;
    if (are_set && !entry.listed) suspects_.push_back(call);
    entry.listed |= are_set;
  }

  std::vector<Entry> entries_;                                       // By call.
  std::vector<absl::InlinedVector<std::uint32_t, 2>> predecessors_;  // Empty if there are no links.
  std::vector<std::uint32_t> order_;
  std::vector<Ends> ends_;  // Before each turn, up to the horizon.
  std::uint32_t horizon_ = 0;
  int faults_ = 0;
  std::vector<std::uint32_t> suspects_;  // Every call at fault, and some that no longer are.
};

// For Layout::kRow, and for kBag and kPriorities. The actions must outlive them.
std::unique_ptr<Arrangement> arrange_row(const Actions& actions,
                                         std::span<const History::Edge> links);
std::unique_ptr<Arrangement> arrange_multiset(const Actions& actions,
                                              std::span<const History::Edge> links);

}  // namespace linsift::checker
