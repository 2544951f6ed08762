// Makes long histories of a collection, in the shapes that real recorders give.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "linsift/history.h"

namespace linsift::checker::reference {

// The rates are for each operation, in thousandths.
struct Recording {
  // From a model and fields, such as "queue(64) values=10 looks=100". Throws std::invalid_argument.
  static Recording parse(const std::string& shape);
  static std::vector<std::string> ordinary_shapes();

  std::string model =
      "queue";  // A queue, stack, deque, work-stealing deque, bag or priority queue.
  int operations = 20'000;
  int threads = 8;
  int values = 0;    // How many there are to draw from. 0 for a new one each time.
  int looks = 0;     // Rate of size, empty and peek.
  int pushes = 500;  // Rate among the rest.
  int tick = 1;      // Events that share one stamp.
  int pending = 0;   // Rate of threads that stop in an operation, before or after its effect.
  int stalls = 0;    // Rate of threads that sleep in an operation, for hundreds of others.
};

// It is legal.
History record(const Recording& recording, std::uint64_t seed);

// Changes one result: an item to another, to none or to one never pushed; a size by one or by
// several; a bool to its opposite. The history may still be legal.
void spoil(History& history, const Recording& recording, std::uint64_t seed);

}  // namespace linsift::checker::reference
