// The sections that follow an execution in order: its switches alone, then all its steps.
#include <algorithm>
#include <span>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "terminal/sections.h"
#include "text/escape.h"

namespace linsift::checker {
namespace {

using histories::Row;
using scheduler::AccessKind;
using scheduler::Event;
using Events = std::span<const Event>;

// What one thread did before another took over.
struct Turn {
  Events events;
  Events later;

  int thread() const { return events[0].thread; }
  bool preempted() const { return !later.empty() && later[0].preempted; }
};

std::vector<Turn> turns_of(Events events) {
  std::vector<Turn> turns;
  while (!events.empty()) {
    std::size_t size = 1;
    while (size < events.size() && events[size].thread == events[0].thread) ++size;
    turns.push_back({events.first(size), events.subspan(size)});
    events = events.subspan(size);
  }
  return turns;
}

bool is_access(const Event& event) {
  return event.kind != AccessKind::kCall && event.kind != AccessKind::kReturn;
}

// Lines of prose among the rows of one table. Of very many, it keeps both ends.
class Listing {
 public:
  void prose(std::string text) { lines_.emplace_back(std::move(text), Row()); }
  void row(Row cells) {
    // One long access should not push the columns of all the others off the screen.
    constexpr std::size_t kWidest = 56;
    if (cells[1].size() <= kWidest) {
      lines_.emplace_back("", std::move(cells));
      return;
    }
    const std::string line = histories::aligned({cells}, "  ");
    prose(line.substr(0, line.size() - 1));
  }

  std::string text(std::size_t most) && {
    if (lines_.size() > most) {
      const std::size_t extra = lines_.size() - most;
      const auto cut = lines_.begin() + static_cast<std::ptrdiff_t>(most / 3);
      lines_.insert(lines_.erase(cut, cut + static_cast<std::ptrdiff_t>(extra)),
                    {"(" + counted(extra, "line") + " left out; the page has every step)", Row()});
    }
    std::vector<Row> rows;
    for (const auto& [prose, cells] : lines_) {
      if (!cells.empty()) rows.push_back(cells);
    }
    const std::vector<std::string> table =
        absl::StrSplit(rows.empty() ? "" : histories::aligned(rows, "    "), '\n');
    std::string out;
    std::size_t next = 0;
    for (const auto& [prose, cells] : lines_) {
      absl::StrAppend(&out, cells.empty() ? "  " + prose : table[next++], "\n");
    }
    return out;
  }

 private:
  std::vector<std::pair<std::string, Row>> lines_;
};

// Why the turn ended before its work did. Empty if it did not.
std::string stop_of(const Wording& words, const Turn& turn) {
  if (turn.preempted()) return "is preempted";
  const Event& last = turn.events.back();
  const bool goes_on =
      std::ranges::find(turn.later, turn.thread(), &Event::thread) != turn.later.end();
  for (const scheduler::Wait& wait : words.trace().waits) {
    if (!goes_on && wait.on.thread == turn.thread()) return Wording::waiting(wait);
  }
  if (last.kind == AccessKind::kReturn) return "";
  if (turn.later.empty())
    return words.failure().shrunk.thread == turn.thread() && last.operation >= 0 ? "fails" : "";
  if (last.kind == AccessKind::kFailedLock || last.kind == AccessKind::kWait) return "blocks";
  if (last.kind == AccessKind::kYield) return "yields";
  if (last.operation < 0) return "";
  return scheduler::only_reads(last.kind) || last.folded != 0 ? "spins" : "waits";
}

// ` in send, Queue::push`: where a turn with no operations was, as a program's is.
std::string functions_of(const Turn& turn) {
  constexpr std::size_t kMostFunctions = 4;
  std::vector<std::string> names;
  for (const Event& event : turn.events) {
    if (event.frames.empty() || event.frames[0].function.empty()) continue;
    const std::string name = histories::abbreviated(event.frames[0].function);
    if (std::ranges::count(names, name) == 0) names.push_back(name);
  }
  if (names.size() > kMostFunctions) {
    names.erase(names.begin() + kMostFunctions - 1, names.end() - 2);
    names[kMostFunctions - 1] = "...";
  }
  return names.empty() ? "" : " in " + absl::StrJoin(names, ", ");
}

// `finishes pop() -> 1, runs push(2), starts pop()`.
std::vector<std::string> deeds_of(const Wording& words, const Turn& turn) {
  constexpr std::size_t kMostDeeds = 6;
  std::vector<std::string> deeds;
  int started = -1;
  bool ran = false;
  for (const Event& event : turn.events) {
    if (event.kind == AccessKind::kCall) started = event.operation;
    if (event.kind != AccessKind::kReturn) continue;
    const bool whole = started == event.operation;
    deeds.push_back((!whole ? "finishes " : ran ? "" : "runs ") + words.outcome(event.operation));
    ran = whole;
  }
  if (deeds.size() > kMostDeeds) {
    const std::size_t extra = deeds.size() - kMostDeeds + 1;
    deeds.resize(kMostDeeds - 1);
    deeds.push_back(grouped(extra) + " more");
  }
  const Event& last = turn.events.back();
  if (last.operation >= 0 && last.kind != AccessKind::kReturn) {
    deeds.push_back((started == last.operation ? "starts " : "goes on with ") +
                    words.call(last.operation));
  }
  if (deeds.empty()) {
    const std::uint32_t first = turn.events[0].number;
    deeds.push_back(first == last.number
                        ? absl::StrCat("takes step ", first)
                        : absl::StrCat("runs from step ", first, " to step ", last.number));
    deeds.back() += functions_of(turn);
  }
  return deeds;
}

void add_steps(const Wording& words, const Turn& turn, std::size_t width, Listing& listing) {
  int operation = -2;  // Of the last heading.
  for (const Event& event : turn.events) {
    if (event.operation != operation) {
      operation = event.operation;
      const std::string name = absl::StrCat("thread ", turn.thread());
      const std::string call = words.call(operation);
      const bool resumes = event.kind != AccessKind::kCall;
      listing.prose(call.empty() ? name
                                 : absl::StrCat(name, resumes ? " resumes " : " calls ", call));
    }
    const std::string margin(width + 5, ' ');
    if (event.kind == AccessKind::kReturn) {
      const std::string result = words.result(operation);
      const bool culprit = operation == words.culprit();
      listing.prose(absl::StrCat(margin, "return", result.empty() ? "" : " ", result,
                                 culprit ? absl::StrCat("  ", kMarker, "impossible") : ""));
    } else if (event.kind != AccessKind::kCall) {
      const std::string number = absl::StrCat(event.number);
      const std::string note = remark(words, event);
      listing.row({std::string(width - number.size(), ' ') + number, Wording::access(event),
                   Wording::order(event), words.location(event.frames),
                   note.empty() ? "" : kMarker + note});
    }
    if (event.folded != 0) listing.prose(margin + "(" + repetition(event) + ")");
  }
  if (turn.preempted()) listing.prose(std::string(width + 5, ' ') + "(preempted)");
}

}  // namespace

std::string remark(const Wording& words, const Event& event) {
  const scheduler::Trace& trace = words.trace();
  if (trace.freed != 0 && &event == &trace.events.back()) {
    return absl::StrCat("freed at step ", trace.freed);
  }
  for (std::size_t i = 0; i < trace.race.size(); ++i) {
    const std::uint32_t other = trace.race[trace.race.size() - 1 - i].number;
    if (event.number != trace.race[i].number) continue;
    return other != 0 ? absl::StrCat("races with step ", other) : "races";
  }
  if (event.missed == 0) return "";
  return absl::StrCat(event.kind == AccessKind::kStore ? "early: lands before" : "stale: missed",
                      " step ", event.missed);
}

std::string repetition(const Event& event) {
  if (event.folded == 0) return "";
  if (event.loop == 0) return "it spins for " + counted(event.folded, "more step");
  // A spin that the scheduler ran until it was sure has no count that means anything.
  constexpr std::uint64_t kRound = 100'000;
  const std::uint64_t times = event.folded / event.loop;
  return absl::StrCat(
      event.loop == 1 ? "that step repeats " : absl::StrCat("those ", event.loop, " steps repeat "),
      times > kRound ? "over " : "",
      counted(times > kRound ? (times - 1) / kRound * kRound : times, "more time"));
}

Section switches_section(const Wording& words) {
  constexpr std::size_t kMostLines = 48;
  std::vector<Turn> turns = turns_of(words.trace().events);
  // Making the container is no switch.
  if (!turns.empty() && !words.failure().shown.calls.empty() &&
      turns[0].events.back().operation < 0 && std::ranges::all_of(turns[0].events, is_access)) {
    turns.erase(turns.begin());
  }
  if (turns.size() < 2) return {};
  Listing listing;
  for (const Turn& turn : turns) {
    const std::string stop = stop_of(words, turn);
    listing.prose(absl::StrCat("thread ", turn.thread(), " ",
                               absl::StrJoin(deeds_of(words, turn), ", "),
                               stop.empty() ? "" : " and ", stop));
    if (!turn.preempted()) continue;
    const auto last = std::find_if(turn.events.rbegin(), turn.events.rend(), is_access);
    if (last != turn.events.rend() && last->operation == turn.events.back().operation) {
      listing.row(words.row("after", *last));
    }
    const auto next = std::ranges::find(turn.later, turn.thread(), &Event::thread);
    if (next != turn.later.end() && is_access(*next)) {
      listing.row(words.row("before", *next));
    }
  }
  return {"Switches", std::move(listing).text(kMostLines)};
}

Section steps_section(const Wording& words) {
  constexpr std::size_t kMostLines = 240;
  const std::vector<Event>& events = words.trace().events;
  if (events.empty()) return {};
  const std::size_t width = absl::StrCat(events.back().number).size();
  Listing listing;
  for (const Turn& turn : turns_of(events)) add_steps(words, turn, width, listing);
  return {"Steps", std::move(listing).text(kMostLines)};
}

}  // namespace linsift::checker
