// TimeSet: a set of times that finds a member's neighbours in a few steps. It is a bit set, with a
// smaller one above it that says which words are not zero, and so on up to a single word.
#pragma once

#include <cstdint>
#include <vector>

#include "monitors/timeline.h"

namespace linsift::checker::monitors {

class TimeSet {
 public:
  // 0 and `end` are members for good, so every search finds one.
  static TimeSet only_ends(Time end);
  static TimeSet all(Time end);

  void insert(Time time);
  // Removes the members that are greater than `after` and less than `before`.
  void erase_between(Time after, Time before);

  Time at_or_after(Time time) const;
  Time at_or_before(Time time) const;

 private:
  std::vector<std::vector<std::uint64_t>> levels_;
};

}  // namespace linsift::checker::monitors
