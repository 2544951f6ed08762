// What failed, in a sentence, and the one line to blame for it.
#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "terminal/report.h"
#include "terminal/sections.h"
#include "text/escape.h"

namespace linsift::checker {
namespace {

using scheduler::AccessKind;
using scheduler::Event;
using scheduler::Trace;

constexpr std::size_t kLongestMessage = 400;

// A test framework's message comes in several indented lines.
std::string on_one_line(const std::string& message) {
  const auto trimmed = [](std::string* out, absl::string_view line) {
    absl::StrAppend(out, absl::StripAsciiWhitespace(line));
  };
  return absl::StrJoin(absl::StrSplit(message, '\n', absl::SkipWhitespace()), " ", trimmed);
}

// The action that a thread had called and not finished, or -1.
int unfinished_on(const Wording& words, int thread) {
  const History& history = words.failure().shrunk.history;
  for (std::uint32_t i = 0; i < history.operations.size(); ++i) {
    const Operation& operation = history.operations[i];
    if (operation.thread == thread && operation.pending) return words.action_of(i);
  }
  return -1;
}

std::string not_linearizable(const Failure& failure) {
  const std::string& model = failure.shown.model;
  return "no order of the operations gives these results " +
         (model.empty()       ? "when the container runs on one thread"
          : model == "custom" ? "under the test's model"
                              : "under the " + histories::printable(model) + " model");
}

std::string race(const Wording& words) {
  const auto tell = [&](const Event& event, const char* unknown) {
    return (event.thread < 0 ? unknown : words.who(event.thread, event.operation)) +
           (scheduler::only_reads(event.kind) ? " reads " : " writes ");
  };
  const std::vector<Event>& both = words.trace().race;
  return tell(both[1], "one thread") + histories::abbreviated(both[0].place) + " and " +
         tell(both[0], "another") + "it, with nothing to order the two";
}

std::string misuse(const Wording& words, const Event& freed) {
  const Event& last = words.trace().events.back();
  const char* verb = last.kind == AccessKind::kFree     ? " frees "
                     : scheduler::only_reads(last.kind) ? " reads "
                                                        : " writes ";
  return absl::StrCat(
      words.who(last.thread, last.operation), verb, histories::abbreviated(last.place), " after ",
      freed.thread == last.thread ? "it" : words.who(freed.thread, freed.operation), " freed ",
      last.place == freed.place ? "it" : histories::abbreviated(freed.place));
}

std::string stuck(const Wording& words, const std::string& message) {
  const Failure& failure = words.failure();
  if (words.culprit() >= 0) {
    const int thread = failure.shrunk.history.operations[*failure.explanation->culprit].thread;
    return words.who(thread, words.culprit()) + " waits for ever, although it could go on";
  }
  const scheduler::Wait* wait = telling_wait(failure, words.trace());
  if (wait == nullptr) return message.empty() ? "no thread can go on" : message;
  return words.who(wait->on.thread, wait->on.operation) + " " + Wording::waiting(*wait) +
         (failure.kind == FailureKind::kObstruction ? ", so it cannot finish on its own"
                                                    : ", and no thread can go on");
}

}  // namespace

const scheduler::Wait* telling_wait(const Failure& failure, const Trace& trace) {
  const auto interest = [&](const scheduler::Wait& wait) {
    return std::pair(
        wait.on.kind != AccessKind::kJoin,
        failure.kind != FailureKind::kDeadlock && wait.on.thread == failure.shrunk.thread);
  };
  return trace.waits.empty() ? nullptr : &*std::ranges::max_element(trace.waits, {}, interest);
}

std::string headline(const Failure& failure) {
  const Wording words(failure);
  const Trace& trace = words.trace();
  const std::string message =
      histories::abbreviated(on_one_line(failure.shrunk.message), kLongestMessage);
  const int thread = failure.shrunk.thread;
  const std::string where =
      thread < 0 ? "" : " on " + words.who(thread, unfinished_on(words, thread));
  const std::string detail = message.empty() ? "" : ": " + message;
  const Event* freed = find_event(trace, trace.freed);
  switch (failure.kind) {
    case FailureKind::kNotLinearizable:
      return "Not linearizable: " + not_linearizable(failure);
    case FailureKind::kDataRace:
      return "Data race" + (trace.race.size() == 2 ? ": " + race(words) : detail);
    case FailureKind::kDeadlock:
      return "Deadlock: " + stuck(words, message);
    case FailureKind::kLivelock:
      return "Livelock: " + stuck(words, message);
    case FailureKind::kObstruction:
      return "Obstruction: " + stuck(words, message);
    case FailureKind::kUseAfterFree:
      return "Use after free" + (freed != nullptr ? ": " + misuse(words, *freed) : where + detail);
    case FailureKind::kDoubleFree:
      return "Double free" + (freed != nullptr ? ": " + misuse(words, *freed) : where + detail);
    case FailureKind::kAssertion:
      return "Assertion failed" + where + detail;
    case FailureKind::kInvariant:
      return message.starts_with("the invariant ") ? capitalized(message)
                                                   : "Invariant broken" + detail;
    default:
      std::string kind(name_of(failure.kind));
      std::ranges::replace(kind, '-', ' ');
      return capitalized(kind) + where + detail;
  }
}

std::optional<scheduler::SourceLine> faulty_line(const Failure& failure) {
  const Wording words(failure);
  const Trace& trace = words.trace();
  const std::vector<Event>& events = trace.events;
  std::vector<const scheduler::Frames*> suspects;  // The likeliest first.
  if (trace.freed != 0 && !events.empty()) suspects.push_back(&events.back().frames);
  for (const Event& event : trace.race) suspects.push_back(&event.frames);
  if (const scheduler::Wait* wait = telling_wait(failure, trace))
    suspects.push_back(&wait->on.frames);
  if (failure.kind != FailureKind::kInvariant) suspects.push_back(&trace.failure);
  for (const Event& event : events) {
    if (event.missed != 0) suspects.push_back(&event.frames);
  }
  // Where a preempted thread went on, with what it had learnt out of date.
  for (auto event = events.begin(); event != events.end(); ++event) {
    if (!event->preempted || event == events.begin()) continue;
    const auto next =
        std::ranges::find(event, events.end(), std::prev(event)->thread, &Event::thread);
    if (next != events.end()) suspects.push_back(&next->frames);
  }
  for (auto event = events.rbegin(); event != events.rend(); ++event) {
    if (words.culprit() < 0 || event->operation == words.culprit())
      suspects.push_back(&event->frames);
  }
  for (const scheduler::Frames* frames : suspects) {
    if (!frames->empty() && !frames->front().source.file.empty()) return frames->front().source;
  }
  return std::nullopt;
}

}  // namespace linsift::checker
