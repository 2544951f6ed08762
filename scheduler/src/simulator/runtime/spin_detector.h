// Tells when a thread is going round a loop that sees nothing new.
//
// A sighting is one access from one place in the code, with the value that it saw, and a new one is
// progress. A value that comes back is none: threads that poll under a lock see it change for ever.
// The answers depend on no address, short of two 64-bit hashes being equal.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

namespace linsift::scheduler {

class SpinDetector {
 public:
  void forget() {
    count_ = 0;
    repeating_ = false;
  }

  // Answers 0 for progress, and otherwise how often it has had this sighting since the last.
  [[gnu::always_inline]] std::uint32_t see(std::uint64_t place, std::uintptr_t address,
                                           std::uint32_t size, std::uint64_t value) {
    const std::uint64_t key = (place * kMix ^ std::rotl(address, 29)) * kMix + value * kOtherMix;
    if (count_ == kMostSightings) [[unlikely]] {
      count_ = 0;
    }
    for (auto slot = static_cast<std::uint32_t>(key >> 55);; slot = (slot + 1) % kSlots) {
      // Slots are never cleared: one is in use only if its sighting points back at it.
      const std::uint8_t index = slots_[slot];
      Sighting& sighting = sightings_[index];
      // One branch, since either half alone is hard to predict.
      if (((sighting.slot ^ slot) | static_cast<std::uint32_t>(index >= count_)) != 0) [[likely]] {
        slots_[slot] = static_cast<std::uint8_t>(count_);
        sightings_[count_++] = {key, place, address, size, slot, ++round_, 1};
        repeating_ = false;
        return 0;
      }
      if (sighting.key != key) continue;
      if (sighting.round != round_) sighting.times = 0;
      sighting.round = round_;
      repeating_ = true;
      return ++sighting.times;
    }
  }

  // Whether the last sighting was no progress.
  bool repeating() const { return repeating_; }

  // Whether the loop has an access to `address` from one of `places` places, starting at `first`.
  bool includes(std::uint64_t first, std::uint64_t places, std::uintptr_t address) const {
    for (std::uint32_t i = count_; i-- > 0;) {
      const Sighting& seen = sightings_[i];
      if (seen.round == round_ && seen.address == address && seen.place - first < places) {
        return true;
      }
    }
    return false;
  }

  // Calls `visit(address, size)` for the memory that the loop touches.
  template <class Visit>
  void each_watched(Visit visit) const {
    for (std::uint32_t i = 0; i < count_; ++i) {
      const Sighting& sighting = sightings_[i];
      if (sighting.round == round_ && sighting.size > 0) visit(sighting.address, sighting.size);
    }
  }

  // Whether a write there could end the loop.
  bool watches(std::uintptr_t address, std::uint32_t size) const {
    bool overlaps = false;
    each_watched([&](std::uintptr_t begin, std::uint32_t length) {
      overlaps |= address < begin + length && begin < address + size;
    });
    return overlaps;
  }

  // Starts the counts again, so that the loop gets to look at all of its memory.
  void recount() { ++round_; }

 private:
  static constexpr std::uint32_t kMostSightings = 256;
  static constexpr std::uint32_t kSlots = 512;
  static constexpr std::uint64_t kMix = 0x9e3779b97f4a7c15;

  static constexpr std::uint64_t kOtherMix = 0xbf58476d1ce4e5b9;

  struct Sighting {
    std::uint64_t key;
    std::uint64_t place;
    std::uintptr_t address;
    std::uint32_t size;
    std::uint32_t slot;
    std::uint32_t round;
    std::uint32_t times;
  };

  std::uint32_t count_ = 0;
  std::uint32_t round_ = 0;
  bool repeating_ = false;
  std::array<std::uint8_t, kSlots> slots_{};
  std::array<Sighting, kMostSightings> sightings_{};
};

}  // namespace linsift::scheduler
