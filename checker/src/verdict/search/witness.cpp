// Replays a witness.
#include "search/witness.h"

#include <algorithm>

namespace linsift::checker {
namespace {

constexpr std::uint32_t kNoTurn = UINT32_MAX;

}  // namespace

bool WitnessChecker::is_ordered(const Part& part, std::span<const History::Edge> links,
                                std::span<const Move> moves) {
  turns_.assign(part.size(), kNoTurn);
  std::int64_t latest_call = INT64_MIN;
  for (std::uint32_t turn = 0; turn < moves.size(); ++turn) {
    const Operation& operation = part[moves[turn].position];
    if (std::exchange(turns_[moves[turn].position], turn) != kNoTurn) return false;
    if (operation.blocked || (!operation.pending && operation.ret < latest_call)) return false;
    latest_call = std::max(latest_call, operation.call);
  }
  for (std::size_t i = 0; i < part.size(); ++i) {
    if (turns_[i] == kNoTurn && !part[i].pending) return false;
  }
  return std::ranges::all_of(
      links, [&](History::Edge link) { return turns_[link.before] < turns_[link.after]; });
}

bool WitnessChecker::confirms(const Part& part, std::span<const History::Edge> links,
                              Machine& machine, std::span<const Move> moves) {
  if (!is_ordered(part, links, moves)) return false;
  states_.assign(1, machine.start(part.init));
  for (const Move& move : moves) {
    const State state = states_.back();
    const std::span<const Outcome> outcomes =
        machine.outcomes(state, part.bind(machine, move.position), mix(~states_.size()));
    std::uint32_t alike = 0;
    const auto outcome = std::ranges::find_if(outcomes, [&](const Outcome& each) {
      if (move.answer == kAny) return each.next == state;
      return each.answer == move.answer && alike++ == move.alike;
    });
    if (outcome == outcomes.end()) return false;
    states_.push_back(outcome->next);
  }
  for (std::size_t i = 0; i < part.size(); ++i) {
    if (part[i].blocked && machine.enables(states_.back(), part.bind(machine, i))) return false;
  }
  return true;
}

}  // namespace linsift::checker
