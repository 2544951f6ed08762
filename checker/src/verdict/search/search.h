// Search: looks for a legal order of a part's operations, depth first, as Wing and Gong do, with
// Lowe's memo of the configurations that led nowhere. Beyond that:
//
// - A call that only observes is taken as soon as it is legal.
// - Pending calls are tried last, in chains of growing length that must end in a required call, and
//   only where that call could not as well have come first.
// - A dead configuration is stored with only the used-up pending calls that it was denied, so that
//   one entry serves for every way of getting there.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "models/machine.h"
#include "search/budget.h"
#include "search/frontier.h"
#include "search/memo.h"
#include "search/part.h"
#include "search/pending_calls.h"
#include "search/witness.h"

namespace linsift::checker {

class Search {
 public:
  enum class Progress : std::uint8_t { kLegal, kIllegal, kStalled, kOutOfBudget };

  // What a search needs even if it never turns back.
  static constexpr std::size_t kBytesPerOperation = 110;

  explicit Search(Machine& machine) : machine_(machine) {}

  // Clears the machine. `prepare` costs a few passes, and is worth it for all but a short part.
  void begin(const Part& part, std::span<const History::Edge> links, bool prepare);

  // Stalls after `stall_limit` steps that get no further than before, or `most_steps` in all. It
  // may then be run again.
  Progress run(Budget& budget, std::uint64_t stall_limit, std::uint64_t most_steps = UINT64_MAX);

  // By position, as the machine has prepared them.
  std::span<const Call> calls() const { return calls_; }
  std::span<const Interval> intervals() const { return intervals_; }

  // Once legal.
  std::span<const Move> moves() const { return moves_; }
  // Otherwise: the position of the first call that no order tried got past, if there is one, and
  // how many returns come before it.
  std::optional<std::uint32_t> obstacle() const;
  std::size_t returns_passed() const { return deepest_; }

  std::size_t bytes() const;

 private:
  enum Trait : std::uint8_t { kObserves = 1, kOverwrites = 2 };
  static constexpr std::uint32_t kNoGroup = UINT32_MAX;

  // A configuration, and what is left to try from it: candidates, and then classes of pending
  // calls. It is an anchor if a required call led to it, and otherwise a link of a chain of pending
  // calls.
  struct Frame {
    State state = 0;
    std::uint64_t place = 0;
    std::uint32_t moves = 0;       // The size of moves_ before the move that led here.
    std::uint32_t candidates = 0;  // Where its own begin in candidates_,
    std::uint32_t reasons = 0;     // and in reasons_.
    std::uint32_t group = 0;       // The class of pending calls that it is at.
    std::uint32_t outcome = 0;  // The next outcome of the candidate or pending call that it is at.
    std::uint32_t chain = 0;    // How many pending calls lead to it from its anchor.
    std::uint32_t pending = kNoGroup;  // The class of the pending call that led here.
    std::uint32_t limit = 1;           // For an anchor: the longest chain in this round,
    std::uint64_t round : 63 = 0;      // the round's scope in the memo,
    bool cut_short : 1 = false;        // and whether a chain reached the limit.
  };

  void enter(Frame frame);
  void take_observers(Frame& frame);
  bool is_redundant(const Frame& frame);
  void list_candidates(const Frame& frame);
  void try_candidate();
  bool could_have_come_first(const Call& call, std::uint64_t place, State result);
  void try_pending();
  void leave();
  void undo(const Frame& frame);
  void record(std::uint32_t position, std::span<const Outcome> outcomes, std::size_t chosen);

  Frame& anchor() { return frames_[frames_.size() - 1 - frames_.back().chain]; }
  std::span<const Outcome> step(State state, const Call& call, std::uint64_t place) {
    ++steps_;
    return machine_.outcomes(state, call, place);
  }

  Machine& machine_;
  std::vector<Call> calls_;  // These three are by position.
  std::vector<Interval> intervals_;
  std::vector<std::uint8_t> traits_;
  std::vector<std::uint32_t> blocked_;
  Frontier frontier_;
  PendingCalls pending_;
  Memo memo_;
  bool prepared_ = false;
  bool has_observers_ = false;

  std::vector<Frame> frames_;
  std::vector<Move> moves_;
  std::vector<std::uint32_t> candidates_;  // Each frame's, the next to try last.
  std::vector<Usage> reasons_;  // The used-up pending calls that each frame's failures rest on.
  bool found_ = false;

  std::uint64_t steps_ = 0;
  std::uint64_t rounds_ = 0;
  std::uint32_t deepest_ = 0;
  std::uint64_t steps_at_deepest_ = 0;
  std::size_t memo_kept_ = 0;  // Its size after it last forgot.

  std::vector<Outcome> scratch_outcomes_;
  std::vector<Usage> scratch_usage_;
  std::vector<std::pair<std::int64_t, std::uint32_t>> scratch_order_;
};

}  // namespace linsift::checker
