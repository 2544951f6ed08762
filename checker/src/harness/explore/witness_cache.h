// WitnessCache: legal orders of one scenario's actions, by the results that they explain.
//
// An execution is linearizable if an order that gives its results also respects its precedences.
// Results repeat far more often than whole histories do, so few executions need a search. Keys are
// compared whole, never by hash alone, and the cache starts afresh when it is full.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "linsift/value.h"

namespace linsift::checker {

class WitnessCache {
 public:
  using Witness = std::span<const std::uint16_t>;  // Action numbers.

  // Empties it, for a scenario of so many actions.
  void reset(std::size_t actions);

  // The key is all that a witness depends on besides order: add each action's part in turn.
  void begin_key() { key_.clear(); }
  void add_to_key(const Value& result, bool excused) {
    const Value::Kind kind = result.kind();
    key_.push_back(static_cast<std::uint64_t>(kind) * 2 + (excused ? 1 : 0));
    if (kind < Value::Kind::kString) {
      key_.push_back(result.hash());
    } else {
      add_contents(result);
    }
  }

  // Whether `fits` accepts one of the key's witnesses.
  template <class Fits>
  bool any(Fits fits) {
    find_slot();
    for (std::uint32_t* link = &slots_[slot_].first; *link != 0; link = &next_[*link - 1]) {
      const std::uint32_t entry = *link;
      if (!fits(Witness(&orders_[(entry - 1) * actions_], actions_))) continue;
      *link = next_[entry - 1];  // To the front: the commonest orders are then tried first.
      next_[entry - 1] = slots_[slot_].first;
      slots_[slot_].first = entry;
      return true;
    }
    return false;
  }

  // For the key that any() last looked for. One that lacks an action is ignored.
  void add(std::span<const std::uint32_t> witness);

 private:
  struct Slot {
    std::uint32_t key_start = 0;
    std::uint32_t key_size = 0;
    std::uint32_t first = 0;  // Witnesses are numbered from 1. The slot is free if it has none.
    std::uint32_t count = 0;
  };

  void add_contents(const Value& value);
  void find_slot();

  std::size_t actions_ = 0;
  std::vector<std::uint64_t> key_;
  std::size_t slot_ = 0;

  std::vector<Slot> slots_;
  std::vector<std::uint32_t> used_slots_;
  std::vector<std::uint64_t> keys_;
  std::vector<std::uint16_t> orders_;
  std::vector<std::uint32_t> next_;  // By witness, the next one of its key.
};

}  // namespace linsift::checker
