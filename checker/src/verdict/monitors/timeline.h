// Timeline: a history's order as small whole numbers, with no gaps, so that time can index a table.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "monitors/subject.h"

namespace linsift::checker::monitors {

using Time = std::uint32_t;

// The times at which something may take effect, both ends included. Things that take effect at one
// time do so in any order.
struct Window {
  Time call = 0;
  Time ret = 0;
};

struct Timeline {
  // For each operation. A precedes B if A's `ret` is less than B's `call`. A pending operation
  // returns last of all.
  std::vector<Window> windows;
  Time end = 0;  // Later than every window.
};

// Two neighbours on one thread, of which the first returns on the stamp of the second's call.
struct Tie {
  Index first = 0;
  Index second = 0;
};

// The order that a history's stamps and threads give.
struct Timing {
  Timeline without_ties;
  std::vector<Tie> ties;  // By thread, and in its order.

  // Nothing if some operation is not understood, or overlaps another of its thread.
  static std::optional<Timing> of(const Subject& subject);

  // Keeps every tie. Those of different threads on one stamp get an order that the history lacks.
  Timeline with_ties() const;
  // Whether there are no such ties, so that with_ties() is the history's order and no more.
  bool is_interval_order(const Subject& subject) const;
};

// Sees in one pass that threads add nothing to the order of the stamps, as in most histories.
class ThreadGaps {
 public:
  ThreadGaps() { last_returns_.fill(INT64_MIN); }

  // Whether `operation` is called strictly after the last one shown of its thread returned. Threads
  // can share a slot, so "no" proves nothing.
  bool follows(const Operation& operation) {
    std::int64_t& last = last_returns_[static_cast<std::uint8_t>(operation.thread)];
    const bool later = operation.call > last;
    last = operation.pending ? INT64_MAX : operation.ret;
    return later;
  }

 private:
  std::array<std::int64_t, 256> last_returns_;
};

// Accepts `order` if the timeline allows it. Otherwise names two operations that it has backwards.
MonitorAnswer judge_order(std::vector<Index> order, const Timeline& timeline);

}  // namespace linsift::checker::monitors
