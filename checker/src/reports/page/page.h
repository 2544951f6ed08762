// One self-contained HTML page about one history or one failed execution.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "explain/explain.h"
#include "linsift/history.h"

namespace linsift::checker {

// All text may be any bytes: it stays text in the page.
struct Page {
  enum class Outcome : std::uint8_t { kPassed, kFailed, kInconclusive };

  // One step of the interleaving.
  struct Step {
    // The page opens at the last kCulprit. kInvolved is a free, a stale read or the like.
    enum class Mark : std::uint8_t { kNone, kPreempted, kInvolved, kCulprit };

    int thread = 0;
    std::string text = {};  // "load head_ -> node#2 (acquire)".
    std::string file = {};  // A key of `sources`, if the source is known.
    int line = 0;
    std::optional<std::uint32_t> operation = {};  // The one it is part of, in the history.
    std::uint32_t number = 0;  // What the text calls it. If none has one, its position.
    Mark mark = Mark::kNone;
    std::string remark = {};  // Why it is marked: "stale: missed step 7".
  };

  // Shown under its heading as it would be in a terminal: the replay command, a race's stacks.
  struct Note {
    std::string heading;
    std::string text;
    bool copyable = false;
  };

  std::string title;  // The test or the file.
  Outcome outcome = Outcome::kFailed;
  std::string verdict;   // A word or two: "not linearizable", "data race".
  std::string sentence;  // What went wrong, or what was checked.
  // Absent for a crash or a race. For a legal history, only its prefix is set: a witness.
  std::optional<Explanation> explanation;
  std::vector<Step> steps;
  std::map<std::string, std::string> sources;  // Whole files; only lines near a step are embedded.
  std::vector<Note> notes;
  std::vector<std::string> reasons = {};  // Sentences to go under the first.
  // By index in History::names: whether a null result means that there is none. Past its end, the
  // name is the guide.
  std::vector<bool> returns_nothing = {};
  bool weak_memory = false;  // Edges, not times, order the threads' operations.
};

// The same input gives the same bytes. `history` may be empty, as a program's is.
std::string render_page(const Page& page, const History& history);

}  // namespace linsift::checker
