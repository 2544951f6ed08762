// LoopDetector: tells when a thread is going round a loop that sees nothing new.
//
// A sighting is one access from one place in the code, with the value that it saw, and a new one is
// progress. A value that comes back is none: threads that poll under a lock see it change for ever.
// The loop is the sightings that have been repeated since the last progress. The answers depend on
// no address, short of two 64-bit hashes being equal.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <utility>

#include "execution/access.h"

namespace linsift::scheduler {

class LoopDetector {
 public:
  void forget() { count_ = 0; }

  // Answers 0 for progress, and otherwise how often this sighting has been repeated since the last.
  // `changes` is whether the access changed memory.
  [[gnu::always_inline]] std::uint32_t see(std::uint64_t place, const Access& access,
                                           std::uint64_t value, bool changes) {
    const std::uint64_t key =
        ((place + static_cast<int>(access.kind)) * kMix ^ std::rotl(access.address, 29)) * kMix +
        value * kOtherMix;
    // A wider loop counts as progress, and so meets the step limit if it never ends.
    if (count_ == kMostSightings) [[unlikely]] {
      count_ = 0;
    }
    for (auto slot = static_cast<std::uint16_t>(key >> 55);;
         slot = static_cast<std::uint16_t>((slot + 1) % kSlots)) {
      // Slots are never cleared: one is in use only if its sighting points back at it.
      const std::uint8_t index = slots_[slot];
      Sighting& sighting = sightings_[index];
      // One branch, since either half alone is hard to predict.
      if (((sighting.slot ^ slot) | static_cast<int>(index >= count_)) != 0) [[likely]] {
        slots_[slot] = static_cast<std::uint8_t>(count_);
        Sighting& fresh = sightings_[count_++];
        fresh.key = key;
        fresh.slot = slot;
        fresh.round = progress_++;
        return 0;
      }
      if (sighting.key != key) continue;
      if (sighting.round != progress_) {
        sighting = {key, place, access.address, access.size, progress_, 0, slot, access.kind};
      }
      sighting.changes |= changes;
      sighting.outdated = false;
      last_ = index;
      return ++sighting.repeats;
    }
  }

  // Counts new sightings.
  std::uint32_t progress() const { return progress_; }

  // The rest is for when the last sighting was a repeat, which this names.
  int last() const { return last_; }
  // It may not show what memory holds now.
  void doubt_last() { sightings_[last_].outdated = true; }

  // Whether a whole turn has been repeated.
  bool has_come_round() const {
    return sightings_[last_].repeats > 1 || static_cast<std::uint32_t>(last_) + 1 == count_;
  }
  // Takes the loop as it is now. A turn ends where the thread yields, if it does, since it is then
  // least likely to hold a lock; and otherwise before the access that came first.
  void measure() {
    length_ = since_end_ = 0;
    bool yields = false;
    each([&](const Sighting& sighting) {
      ++length_;
      if (!yields) end_ = static_cast<int>(&sighting - sightings_.data());
      yields |= sighting.kind == AccessKind::kYield;
    });
  }
  // Whether the last sighting ends a turn. So does any, once the usual end is overdue.
  bool ends_turn() {
    if (last_ != end_ && ++since_end_ <= 2 * length_) return false;
    since_end_ = 0;
    return true;
  }
  // Whether some sighting of this turn was outdated, so that another turn may see something new.
  bool take_outdated() {
    bool any = false;
    for (Sighting& sighting : std::span(sightings_).first(count_)) {
      any |= in_loop(sighting) && std::exchange(sighting.outdated, false);
    }
    return any;
  }

  bool includes(std::uint64_t place, std::uintptr_t address) const {
    for (std::uint32_t i = count_; i-- > 0;) {
      const Sighting& seen = sightings_[i];
      if (in_loop(seen) && seen.address == address && seen.place == place) return true;
    }
    return false;
  }
  bool changes_memory() const {
    bool any = false;
    each([&](const Sighting& sighting) { any |= sighting.changes; });
    return any;
  }
  // Calls `visit(address, size, kind, changes)` for the memory that the loop touches.
  template <class Visit>
  void each_watched(Visit visit) const {
    each([&](const Sighting& seen) {
      if (seen.size > 0) visit(seen.address, seen.size, seen.kind, seen.changes);
    });
  }

  // Another thread has made this access. Answers whether it conflicts with the loop.
  bool disturb(const Access& access, bool changes) {
    bool conflicts = false;
    for (Sighting& seen : std::span(sightings_).first(count_)) {
      if (!in_loop(seen) || access.address >= seen.address + seen.size ||
          seen.address >= access.address + access.size) {
        continue;
      }
      seen.outdated |= changes;
      conflicts |= changes || seen.changes;
    }
    return conflicts;
  }

 private:
  static constexpr std::uint32_t kMostSightings = 256;
  static constexpr std::uint16_t kSlots = 512;
  static constexpr std::uint64_t kMix = 0x9e3779b97f4a7c15;
  static constexpr std::uint64_t kOtherMix = 0xbf58476d1ce4e5b9;

  // Until it is repeated, it has only its key, round and slot.
  struct Sighting {
    std::uint64_t key;
    std::uint64_t place;
    std::uintptr_t address;
    std::uint32_t size;
    std::uint32_t round;  // What progress_ was when it was last seen.
    std::uint32_t repeats;
    std::uint16_t slot;
    AccessKind kind;
    bool changes = false;
    bool outdated = false;
  };

  bool in_loop(const Sighting& sighting) const { return sighting.round == progress_; }
  template <class Visit>
  void each(Visit visit) const {
    for (const Sighting& sighting : std::span(sightings_).first(count_)) {
      if (in_loop(sighting)) visit(sighting);
    }
  }

  std::uint32_t count_ = 0;
  std::uint32_t progress_ = 0;
  int last_ = 0;
  int end_ = 0;
  std::uint32_t length_ = 0;
  std::uint32_t since_end_ = 0;
  std::array<std::uint8_t, kSlots> slots_{};
  std::array<Sighting, kMostSightings> sightings_{};
};

}  // namespace linsift::scheduler
