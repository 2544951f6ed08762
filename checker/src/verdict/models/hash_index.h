// HashIndex: finds numbered records, kept elsewhere, by their hash. Unlike a swiss table it takes
// several records for one key, and is cleared in a few nanoseconds when small.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

namespace linsift::checker {

constexpr std::uint64_t mix(std::uint64_t bits) {
  bits = (bits ^ (bits >> 32) ^ 0x2545f4914f6cdd1d) * 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 29)) * 0xbf58476d1ce4e5b9;
  return bits ^ (bits >> 32);
}

// What a growing vector must be allowed in a budget: it holds two copies while it moves.
template <class T>
std::size_t budgeted_bytes(const std::vector<T>& items) {
  return 2 * items.size() * sizeof(T);
}

class HashIndex {
 public:
  // A record with this hash, which must be well mixed, for which `matches(id)` holds.
  template <class Matches>
  std::optional<std::uint32_t> find(std::uint64_t hash, Matches matches) const {
    if (size_ == 0) return std::nullopt;
    const std::uint32_t mark = mark_of(hash);
    const std::size_t mask = slots_.size() - 1;
    for (std::size_t at = mark & mask; slots_[at].mark != 0; at = (at + 1) & mask) {
      if (slots_[at].mark == mark && matches(slots_[at].id)) return slots_[at].id;
    }
    return std::nullopt;
  }

  void insert(std::uint64_t hash, std::size_t id) {
    if (2 * ++size_ > slots_.size()) grow();
    place({mark_of(hash), static_cast<std::uint32_t>(id)});
  }

  void clear() {
    if (size_ == 0) return;
    slots_.resize(std::min(slots_.size(), kFirstSize));
    std::fill(slots_.begin(), slots_.end(), Slot());
    size_ = 0;
  }

  // The old table and the new are both live while it grows.
  std::size_t bytes() const { return 6 * size_ * sizeof(Slot); }

 private:
  static constexpr std::size_t kFirstSize = 64;
  struct Slot {
    std::uint32_t mark = 0;  // 0 if free.
    std::uint32_t id = 0;
  };

  static std::uint32_t mark_of(std::uint64_t hash) {
    return static_cast<std::uint32_t>(hash) | 1U << 31;
  }

  void place(Slot slot) {
    const std::size_t mask = slots_.size() - 1;
    std::size_t at = slot.mark & mask;
    while (slots_[at].mark != 0) at = (at + 1) & mask;
    slots_[at] = slot;
  }

  void grow() {
    old_.assign(slots_.begin(), slots_.end());
    slots_.assign(std::max(kFirstSize, 2 * old_.size()), Slot());
    for (const Slot slot : old_) {
      if (slot.mark != 0) place(slot);
    }
    if (old_.size() > 64 * kFirstSize) old_ = std::vector<Slot>();
  }

  std::vector<Slot> slots_;
  std::vector<Slot> old_;  // Kept while small, so that growing again allocates nothing.
  std::size_t size_ = 0;
};

}  // namespace linsift::checker
