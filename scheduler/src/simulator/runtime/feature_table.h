// FeatureTable: a hash table that the hooks can afford to use at every block and access.
//
// A look-up is inlined, and tries one slot. Entries are listed in the order of their arrival, which
// unlike their keys is the same in every process, and clearing costs no more than they did.
#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace linsift::scheduler {

template <class Payload>
class FeatureTable {
 public:
  struct Entry {
    std::uint64_t key = 0;  // 0 marks a free slot.
    Payload payload{};
  };

  // Null if the key is absent, but also if it has been displaced.
  [[gnu::always_inline]] Payload* find_quickly(std::uint64_t key) {
    Entry& entry = slots_[home_of(key)];
    return entry.key == key ? &entry.payload : nullptr;
  }

  // Also answers whether it is new. The reference lasts until the next call.
  std::pair<Payload&, bool> find_or_add(std::uint64_t key) {
    std::size_t slot = slot_of(key);
    const bool is_new = slots_[slot].key == 0;
    if (is_new) {
      if (order_.size() >= slots_.size() / 4) {
        grow();
        slot = slot_of(key);
      }
      slots_[slot].key = key;
      order_.push_back(slot);
    }
    return {slots_[slot].payload, is_new};
  }

  // Calls visit(key, payload) for each entry, oldest first, and removes it.
  template <class Visit>
  void drain(Visit visit) {
    for (const std::size_t slot : order_) {
      const Entry entry = std::exchange(slots_[slot], {});
      visit(entry.key, entry.payload);
    }
    order_.clear();
  }

 private:
  std::size_t home_of(std::uint64_t key) const { return key * 0x9e3779b97f4a7c15 >> shift_; }

  std::size_t slot_of(std::uint64_t key) const {
    std::size_t slot = home_of(key);
    while (slots_[slot].key != key && slots_[slot].key != 0) {
      slot = (slot + 1) & (slots_.size() - 1);
    }
    return slot;
  }

  void grow() {
    const std::vector<Entry> old = std::exchange(slots_, std::vector<Entry>(2 * slots_.size()));
    --shift_;
    for (std::size_t& slot : order_) {
      const Entry& entry = old[slot];
      slot = slot_of(entry.key);
      slots_[slot] = entry;
    }
  }

  static constexpr int kFirstBits = 11;

  int shift_ = 64 - kFirstBits;
  std::vector<Entry> slots_ = std::vector<Entry>(std::size_t{1} << kFirstBits);
  std::vector<std::size_t> order_;
};

}  // namespace linsift::scheduler
