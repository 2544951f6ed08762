// Checks a witness again, with none of the search's cleverness.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "models/machine.h"
#include "search/part.h"

namespace linsift::checker {

struct Move {
  std::uint32_t position = 0;
  // Its outcome is the one with this answer that has `alike` such before it. With kAny, it is one
  // that leaves the state as it is.
  std::uint32_t alike = 0;
  Word answer = kAny;
};

class WitnessChecker {
 public:
  // Whether `moves` hold every completed operation, in an order that the part allows, and are
  // legal. `machine` is the one that the answers came from.
  bool confirms(const Part& part, std::span<const History::Edge> links, Machine& machine,
                std::span<const Move> moves);

  // Once confirmed: the first state, and the state after each move.
  std::span<const State> states() const { return states_; }

 private:
  bool is_ordered(const Part& part, std::span<const History::Edge> links,
                  std::span<const Move> moves);

  std::vector<std::uint32_t> turns_;
  std::vector<State> states_;
};

}  // namespace linsift::checker
