// Says why a history is not linearizable.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "decide/checker.h"
#include "linsift/any_model.h"
#include "linsift/history.h"
#include "linsift/value.h"

namespace linsift::checker {

// Every index is into History::operations of the history that was explained.
struct Explanation {
  struct Move {
    std::uint32_t operation = 0;
    std::string state;  // After it, cut short if long. Empty if the model cannot say.
  };

  // The finished operations are legal, but every order of them enables a blocked one.
  bool deadlock = false;

  // The operation at whose return the history first becomes illegal; in a deadlock, a blocked one
  // that could go on. Absent if the budget ran out before it was found.
  std::optional<std::uint32_t> culprit;
  // Results of the culprit that would have been legal at that return, ascending, at most 8.
  std::vector<Value> possible;
  bool possible_is_full = false;  // Whether no other result would have been.

  // A part that is illegal by itself, cut only in ways that keep a legal history legal. Operations
  // keep their lines and times, but some may have become pending or unchecked. It is as small as
  // the model's cuts allow, which for a custom model can be long.
  History excerpt;
  std::optional<Value> excerpt_init;           // Its first state, if not the history's.
  std::vector<std::uint32_t> excerpt_sources;  // For each of its operations. Ascending.

  // One line with no full stop, safe to print, that cites lines where the operations have them:
  // "7 was pushed (line 1) before 9 (line 2), yet 9 was popped first (line 3)".
  std::string sentence;

  // A legal order of all that returned before the culprit (of its key, if the model has keys), or
  // the last 1,000 moves of one.
  std::vector<Move> prefix;
  std::size_t moves_left_out = 0;
  std::string state_before_prefix;
  std::string key;  // The one that the prefix covers, as text. Empty if it covers all.
};

// `decision` is what a Checker with this model said of `history`: not linearizable. The budgets of
// `settings` apply afresh; where they run out, the explanation is less sharp.
Explanation explain(const AnyModel& model, const History& history, const Decision& decision,
                    const Settings& settings = {});

// The possible results, as "1 or 2" if that is all of them, and else "1, 2 or perhaps another".
std::string possible_text(const Explanation& explanation);

// For a linearizable history with its witness: fills in only the prefix and what goes with it.
Explanation narrate(const AnyModel& model, const History& history, const Decision& decision,
                    const Settings& settings = {});

}  // namespace linsift::checker
