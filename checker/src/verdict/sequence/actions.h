// A collection's calls as reads and writes of cells.
//
// The items of a queue, a stack or a deque lie in a row of numbered cells, between two ends. Where
// the ends are depends only on which calls are done, and not on their order. So two stretches of a
// history meet only in the cells that one writes and the other reads, however far apart they are.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "models/machine.h"
#include "search/part.h"

namespace linsift::checker {

// A scenario has actions too, and the linker would merge two types of one name.
inline namespace sequence {

// The cells in use are those from `front` up to, but not including, `back`.
struct Ends {
  std::int32_t size() const { return back - front; }
  friend bool operator==(Ends, Ends) = default;

  std::int32_t front = 0;
  std::int32_t back = 0;
};

struct Effect {
  enum class Kind : std::uint8_t { kNone, kPush, kPop, kPeek };

  bool reads() const { return kind == Kind::kPop || kind == Kind::kPeek; }
  bool allows(Ends ends) const { return ends.size() >= least_size && ends.size() <= most_size; }
  // What it adds to the size.
  std::int32_t growth() const { return kind == Kind::kPush ? 1 : kind == Kind::kPop ? -1 : 0; }
  Ends after(Ends ends) const {
    return at_front ? Ends{ends.front - growth(), ends.back}
                    : Ends{ends.front, ends.back + growth()};
  }
  std::int32_t cell(Ends ends) const {
    const std::int32_t outward = kind == Kind::kPush ? 1 : 0;
    return at_front ? ends.front - outward : ends.back - 1 + outward;
  }
  friend bool operator==(const Effect&, const Effect&) = default;

  Word value = kAny;  // That it writes, or must read.
  std::int32_t least_size = INT32_MIN;
  std::int32_t most_size = INT32_MAX;
  Kind kind = Kind::kNone;
  bool at_front = false;
};

// What a call does. One whose result is not known may do either of two things.
struct Action {
  // Of the two, the one that pushes or pops, if either does.
  const Effect& most() const { return alternative && effect.growth() == 0 ? *alternative : effect; }

  Effect effect;
  std::optional<Effect> alternative = {};
  Interval interval = {};
};

// Which item a pop may give.
enum class Layout : std::uint8_t {
  kRow,         // The one at its end.
  kBag,         // Any.
  kPriorities,  // The first in Actions::values.
  kOther,       // Some rule of a relaxed queue. Only the counts are known.
};

struct Actions {
  static constexpr std::size_t kBytesPerCall = sizeof(Action) + 64;  // With first_miscounted().

  // Nothing unless `part` is of a built-in collection, with no null item and no blocked call.
  // `calls` and `intervals` are by position, and were bound by `machine`.
  static std::optional<Actions> of(const Part& part, Machine& machine, std::span<const Call> calls,
                                   std::span<const Interval> intervals);

  Layout layout = Layout::kOther;
  std::vector<Word> initial;
  std::vector<Action> all;   // By position.
  std::vector<Word> values;  // Of a bag or a priority queue: those pushed, highest priority first.
  // The values that may be pushed more often than they are known to be popped.
  absl::flat_hash_set<Word> unclaimed;
};

}  // namespace sequence

}  // namespace linsift::checker
