// An open-addressed table of keys, each with a short list of witnesses.
#include "explore/witness_cache.h"

#include <algorithm>
#include <bit>

namespace linsift::checker {
namespace {

constexpr int kSlotBits = 13;
constexpr std::size_t kSlots = std::size_t{1} << kSlotBits;
constexpr std::size_t kMaxWords = std::size_t{1} << 17;  // Of keys, and likewise of orders.
// Trying more would cost as much as a search.
constexpr std::uint32_t kWitnessesPerKey = 32;

}  // namespace

void WitnessCache::reset(std::size_t actions) {
  actions_ = actions;
  slots_.resize(kSlots);
  for (const std::uint32_t slot : used_slots_) slots_[slot] = {};
  used_slots_.clear();
  keys_.clear();
  orders_.clear();
  next_.clear();
}

void WitnessCache::add_contents(const Value& value) {
  if (value.kind() == Value::Kind::kList) {
    key_.push_back(value.as_list().size());
    for (const Value& item : value.as_list()) add_to_key(item, false);
  } else {
    key_.push_back(value.as_string().size());
    for (const unsigned char byte : value.as_string()) key_.push_back(byte);
  }
}

void WitnessCache::find_slot() {
  std::uint64_t hash = 0;
  for (const std::uint64_t word : key_) hash = std::rotl(hash, 7) + word;
  for (slot_ = hash * 0x9e3779b97f4a7c15 >> (64 - kSlotBits);; slot_ = (slot_ + 1) % kSlots) {
    const Slot& slot = slots_[slot_];
    if (slot.first == 0 ||
        std::ranges::equal(key_, std::span(keys_).subspan(slot.key_start, slot.key_size))) {
      return;
    }
  }
}

void WitnessCache::add(std::span<const std::uint32_t> witness) {
  if (witness.size() != actions_) return;
  if (used_slots_.size() >= kSlots / 2 || std::max(keys_.size(), orders_.size()) >= kMaxWords) {
    reset(actions_);
    find_slot();
  }
  Slot& slot = slots_[slot_];
  if (slot.count == kWitnessesPerKey) {
    std::uint32_t last = slot.first;
    while (next_[last - 1] != 0) last = next_[last - 1];
    std::ranges::copy(witness, &orders_[(last - 1) * actions_]);
    return;
  }
  if (slot.count++ == 0) {
    slot.key_start = static_cast<std::uint32_t>(keys_.size());
    slot.key_size = static_cast<std::uint32_t>(key_.size());
    keys_.insert(keys_.end(), key_.begin(), key_.end());
    used_slots_.push_back(static_cast<std::uint32_t>(slot_));
  }
  orders_.insert(orders_.end(), witness.begin(), witness.end());
  next_.push_back(slot.first);
  slot.first = static_cast<std::uint32_t>(next_.size());
}

}  // namespace linsift::checker
