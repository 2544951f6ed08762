// Cuts: the ways of making a slice smaller that keep it legal if it was legal. So if what is left
// is illegal, the whole was. Blocked operations are always left out.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "decide/slice.h"

namespace linsift::checker {

class Cuts {
 public:
  // The slice must outlive this.
  explicit Cuts(const Slice& slice);

  // A unit is something that can be taken out: an operation that only observes, or all that is done
  // with one value of a collection, or of a register that has no cas.
  std::size_t units() const { return lives_.size(); }
  Slice keeping(const std::vector<bool>& units) const;
  // Marks the units that the operation at `position` needs in order to stay.
  void mark(std::uint32_t position, std::vector<bool>& units) const;

  // Without as much as may go of what was over before `time`. The first state may change.
  Slice since(std::int64_t time) const;

  // What happens between two times, and as little else as may be. If `witnesses` is not 0, that
  // many of the items that stay in a collection throughout are kept too.
  Slice around(std::int64_t from, std::int64_t to, std::size_t witnesses) const;

 private:
  static constexpr std::uint32_t kNone = UINT32_MAX;

  struct Role {
    std::uint32_t value = kNone;  // The units that it belongs to.
    std::uint32_t own = kNone;
    bool counts = false;          // Its result rests on the number of items.
    bool unknown_effect = false;  // It completed, but what it did to a collection is not known.
    bool overwrites = false;      // As it is,
    bool resets = false;          // and if its result is not checked.
  };
  // When a unit can matter.
  struct Life {
    std::int64_t from = Interval::kNever;
    std::int64_t to = INT64_MIN;
    bool is_value = false;
  };

  void group_values(Machine& machine, std::span<const Call> calls);
  Slice summed_until(std::int64_t time) const;
  std::optional<std::uint32_t> last_reset_before(std::int64_t time) const;

  const Slice& slice_;
  bool is_collection_;
  std::vector<Role> roles_;
  std::vector<Life> lives_;
};

}  // namespace linsift::checker
