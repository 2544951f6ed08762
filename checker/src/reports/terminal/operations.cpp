// The sections about operations: the scenario, its timeline, and why no order of it is legal.
#include <algorithm>

#include "absl/strings/str_cat.h"
#include "terminal/sections.h"
#include "text/escape.h"
#include "text/timeline.h"
#include "text/value_text.h"

namespace linsift::checker {
namespace {

using histories::abbreviated;
using histories::printable;
using histories::Row;

constexpr std::size_t kMostRows = 60;
constexpr std::size_t kMostMoves = 8;

std::string culprit_mark(const Explanation& explanation) {
  return absl::StrCat(kMarker, explanation.deadlock ? "could go on" : "impossible");
}

std::string cell(const Wording& words, int action) {
  const Failure& failure = words.failure();
  const std::vector<Observed>& observed = failure.shrunk.observed;
  std::string text = words.outcome(action);
  if (!words.returned(action)) {
    const bool called = action < std::ssize(observed) && observed[action].call != 0;
    text += called ? " unfinished" : " not reached";
  }
  if (action == words.culprit()) text += "  " + culprit_mark(*failure.explanation);
  return text;
}

std::string scenario_heading(const Failure& failure) {
  const Evidence& shrunk = failure.shrunk;
  std::string heading = "Scenario: " + counted(shrunk.scenario.size(), "operation");
  if (shrunk.preemptions) heading += ", " + counted(*shrunk.preemptions, "preemption");
  if (failure.original && failure.original->scenario.size() > shrunk.scenario.size()) {
    heading += " (shrunk from " + counted(failure.original->scenario.size(), "operation") + ")";
  }
  return heading;
}

// An operation of the history, as the scenario spells it if there is one.
std::string operation_text(const Wording& words, std::uint32_t operation) {
  const History& history = words.failure().shrunk.history;
  const int action = words.action_of(operation);
  return action >= 0 ? words.outcome(action)
                     : histories::operation_text(history, history.operations[operation]);
}

std::string possible_results(const Wording& words, const Explanation& explanation) {
  if (!explanation.culprit || explanation.deadlock) return "";
  const Failure& failure = words.failure();
  const Operation& culprit = failure.shrunk.history.operations[*explanation.culprit];
  const std::string text = absl::StrCat("  ", operation_text(words, *explanation.culprit),
                                        " on thread ", culprit.thread, " is impossible");
  if (explanation.possible.empty()) return text + ".\n";
  const bool one = explanation.possible.size() == 1 && explanation.possible_is_full;
  return absl::StrCat(
      text, ": ", failure.shown.model.empty() ? "on one thread, the container" : "the model",
      " could have answered ", one ? "only " : "", possible_text(explanation), ".\n");
}

// An operation that had not returned when the culprit did may get another result in a legal order.
std::string move_text(const Wording& words, const Explanation& explanation, std::uint32_t index) {
  const History& history = words.failure().shrunk.history;
  const Operation& operation = history.operations[index];
  const bool later = explanation.culprit && !explanation.deadlock &&
                     operation.ret > history.operations[*explanation.culprit].ret;
  if (!later && !operation.pending) return operation_text(words, index);
  const int action = words.action_of(index);
  return (action >= 0 ? words.call(action) : histories::call_text(history, operation)) +
         " (still running)";
}

std::string legal_prefix(const Wording& words, const Explanation& explanation) {
  const std::vector<Explanation::Move>& moves = explanation.prefix;
  if (moves.empty()) return "";
  const std::size_t first = moves.size() - std::min(moves.size(), kMostMoves);
  std::vector<Row> rows;
  if (const std::size_t earlier = first + explanation.moves_left_out; earlier > 0) {
    rows.push_back({"(" + counted(earlier, "earlier operation") + ")", ""});
  }
  for (std::size_t i = first; i < moves.size(); ++i) {
    const std::string& state = moves[i].state;
    rows.push_back({move_text(words, explanation, moves[i].operation),
                    state.empty() ? "" : "leaves " + abbreviated(state)});
  }
  return absl::StrCat("  A legal order ",
                      explanation.key.empty() ? "" : "of key " + explanation.key + " ",
                      "up to there:\n", histories::aligned(rows, "    "));
}

}  // namespace

Section scenario_section(const Wording& words) {
  const Failure& failure = words.failure();
  const Scenario& scenario = failure.shrunk.scenario;
  if (failure.shown.calls.empty() || scenario.size() == 0) return {};

  // The part's name, thread 0, and the columns.
  const Row blank(scenario.columns.size() + 2);
  std::vector<Row> rows = {blank};
  int action = 0;
  const auto add = [&](const Actions& part, std::size_t thread, std::size_t top, const char* name) {
    for (std::size_t i = 0; i < part.size(); ++i) {
      if (top + i == rows.size()) rows.push_back(blank);
      rows[0][thread + 1] = absl::StrCat("thread ", thread);
      if (!scenario.before.empty() || !scenario.after.empty()) rows[top][0] = name;
      rows[top + i][thread + 1] = cell(words, action++);
    }
  };
  add(scenario.before, 0, rows.size(), "before");
  const std::size_t top = rows.size();
  for (std::size_t i = 0; i < scenario.columns.size(); ++i) {
    add(scenario.columns[i], i + 1, top, "parallel");
  }
  add(scenario.after, 0, rows.size(), "after");

  std::string notes;
  if (rows.size() > kMostRows) {
    notes = "  (" + counted(rows.size() - kMostRows, "more row") + ")\n";
    rows.resize(kMostRows);
  }
  if (failure.rate && failure.rate->rounds > 0) {
    absl::StrAppend(&notes, "  On real threads it failed in ", grouped(failure.rate->failures),
                    " of ", counted(failure.rate->rounds, "round"), ".\n");
  }
  return {scenario_heading(failure), histories::aligned(rows, "  ") + notes};
}

Section timeline_section(const Wording& words) {
  const Failure& failure = words.failure();
  const History& whole = failure.shrunk.history;
  if (!words.trace().events.empty() || whole.operations.empty()) return {};
  histories::TimelineOptions options;
  options.max_operations = kMostRows;
  const auto& explanation = failure.explanation;
  if (explanation) {
    options.marked = explanation->culprit;
    options.mark = culprit_mark(*explanation);
  }
  if (!explanation || whole.operations.size() <= kMostRows ||
      explanation->excerpt.operations.empty()) {
    return {"Timeline", histories::timeline(whole, options)};
  }
  options.only = explanation->excerpt_sources;
  return {absl::StrCat("Timeline: the ", grouped(options.only.size()), " of ",
                       counted(whole.operations.size(), "operation"), " that show it"),
          histories::timeline(whole, options)};
}

Section order_section(const Wording& words) {
  const Failure& failure = words.failure();
  if (!failure.explanation) return {};
  const Explanation& explanation = *failure.explanation;
  // Where a model has no rule of its own to cite, its sentence gives the possible results too.
  const bool repeats = explanation.sentence.find("could have answered") != std::string::npos;
  std::string text = possible_results(words, explanation);
  if (!explanation.sentence.empty() && (text.empty() || !repeats))
    text += "  " + printable(explanation.sentence) + ".\n";
  text += legal_prefix(words, explanation);
  return {explanation.deadlock ? "Why it should not wait" : "Why no order works", text};
}

Section hint_section(const Wording& words) {
  const Presentation& shown = words.failure().shown;
  const auto& hint = shown.hint;
  if (!shown.refutation.empty()) {
    return {"A weaker contract does not help",
            "  One would accept this history, but the test fails with it too:\n  " +
                printable(shown.refutation) + ".\n"};
  }
  if (!hint) return {};
  std::string text =
      "  " + capitalized(printable(hint->sentence)) +
      ".\n  The whole test passes with it. If that is all the container promises, declare it:\n";
  for (const std::string& line : hint->declarations) text += "    " + printable(line) + "\n";
  return {"Hint", text};
}

}  // namespace linsift::checker
