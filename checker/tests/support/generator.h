// Makes histories: seeded ones, of simulated threads that use a correct object, and written ones.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "linsift/history.h"
#include "support/reference.h"

namespace linsift::checker::reference {

// The rates are for each operation, in thousandths. With no damage and nothing blocked, the history
// is legal.
struct Shape {
  int operations = 8;
  int threads = 3;
  int values = 0;  // How many there are to draw from. 0 for a new one each time.
  int keys = 2;
  int tick = 1;        // Events that share one stamp.
  int pending = 0;     // Rate of threads that stop in an operation, and are replaced.
  int flagged = 0;     // Rate of unchecked operations, and of may_fail ones.
  int looks = 200;     // Rate of peek, size and empty.
  int fill = 0;        // How many operations at the start are pushes, if the model has them.
  int damage = 0;      // Results that are changed afterwards.
  bool edges = false;  // Whether edges stand in for most of the times.
  bool blocked = false;
  bool odd_values = false;  // Whether null, false and strings are among the values.
  bool shuffled = false;    // Whether the threads' operations are listed out of order.
  bool overall = false;     // Whether a set or a map gets size, empty and clear.
};

History draw(const Model& model, const Shape& shape, std::uint64_t seed);

// A history of at most `most` operations, of a shape that the seed also picks.
History draw_any(const Model& model, int most, std::uint64_t seed);

// From operations such as "push 1; pop -> 1", which run on thread 0, one after another. Each may
// open with "THREAD@CALL-RETURN", and end with "pending", "blocked", "may_fail" or "unchecked".
// Values are integers, null, true, false or bare strings. Lines count from 1.
History written(std::string_view text);

// For a failing test's message.
std::string listing(const History& history);

}  // namespace linsift::checker::reference
