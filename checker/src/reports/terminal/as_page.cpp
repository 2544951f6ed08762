// A failure as a page: the terminal's sections, and its steps with those that matter marked.
#include <algorithm>
#include <iterator>

#include "absl/strings/str_cat.h"
#include "page/page.h"
#include "terminal/report.h"
#include "terminal/sections.h"

namespace linsift::checker {
namespace {

using scheduler::AccessKind;
using scheduler::Event;
using Mark = Page::Step::Mark;

class StepWriter {
 public:
  StepWriter(const Wording& words, Page& page) : words_(words), page_(page) {}

  void write() {
    const scheduler::Trace& trace = words_.trace();
    for (const Event& event : trace.events) {
      if (event.preempted && !page_.steps.empty()) mark(Mark::kPreempted, "then preempted");
      add(event);
    }
    if (page_.steps.empty()) return;
    const scheduler::Wait* telling = telling_wait(words_.failure(), trace);
    for (const scheduler::Wait& wait : trace.waits) {
      add(wait.on, Wording::waiting(wait));
      const bool culprit =
          words_.culprit() >= 0 ? wait.on.operation == words_.culprit() : &wait == telling;
      if (wait.on.kind != AccessKind::kJoin || culprit)
        mark(culprit ? Mark::kCulprit : Mark::kInvolved, "");
    }
    if (std::ranges::count(page_.steps, Mark::kCulprit, &Page::Step::mark) == 0) add_the_end();
  }

 private:
  void add(const Event& event, std::string text) {
    Page::Step& step = page_.steps.emplace_back();
    step.thread = event.thread;
    step.number = event.number;
    step.text = std::move(text);
    if (!event.frames.empty() && !event.frames[0].source.file.empty()) {
      const scheduler::SourceLine& source = event.frames[0].source;
      const std::string line = words_.line(source);
      step.file = line.substr(0, line.rfind(':'));
      step.line = source.line;
      if (const std::string* code = words_.source(source.file)) {
        page_.sources.try_emplace(step.file, *code);
      }
    }
    const std::vector<std::uint32_t>& actions = words_.failure().shown.actions;
    const auto operation = std::ranges::find(actions, static_cast<std::uint32_t>(event.operation));
    if (operation != actions.end()) {
      step.operation = static_cast<std::uint32_t>(operation - actions.begin());
    }
  }

  void add(const Event& event) {
    std::string text = event.kind == AccessKind::kCall ? "call " + words_.call(event.operation)
                       : event.kind == AccessKind::kReturn
                           ? "return from " + words_.outcome(event.operation)
                           : Wording::access(event);
    for (const std::string& note : {Wording::order(event), repetition(event)}) {
      if (!note.empty()) text += " (" + note + ")";
    }
    add(event, std::move(text));

    const scheduler::Trace& trace = words_.trace();
    const bool faults = (trace.freed != 0 && &event == &trace.events.back()) ||
                        (!trace.race.empty() && event.number == trace.race[0].number);
    if (const std::string why = remark(words_, event); !why.empty()) {
      mark(faults ? Mark::kCulprit : Mark::kInvolved, why);
    }
    if (event.number == trace.freed) mark(Mark::kInvolved, "freed here");
    if (event.spurious) mark(Mark::kInvolved, "");
    if (std::ranges::count(trace.events, event.number, &Event::missed) > 0) {
      mark(Mark::kInvolved, "seen out of order");
    }
    if (event.kind == AccessKind::kReturn && event.operation == words_.culprit()) {
      mark(Mark::kCulprit, "impossible");
    }
  }

  // A crash or an assertion is no access, so it gets a step of its own.
  void add_the_end() {
    const Failure& failure = words_.failure();
    const std::vector<Event>& events = words_.trace().events;
    Event end;
    end.thread = failure.shrunk.thread >= 0 ? failure.shrunk.thread : events.back().thread;
    end.frames = words_.trace().failure;
    for (const Event& event : events) {
      if (event.thread != end.thread) continue;
      end.operation = event.kind == AccessKind::kReturn ? -1 : event.operation;
    }
    add(end, "fail");
    mark(Mark::kCulprit, page_.verdict);
  }

  // Of the last step. It keeps its gravest mark, and every remark.
  void mark(Mark kind, const std::string& why) {
    Page::Step& step = page_.steps.back();
    step.mark = std::max(step.mark, kind);
    absl::StrAppend(&step.remark, step.remark.empty() || why.empty() ? "" : "; ", why);
  }

  const Wording& words_;
  Page& page_;
};

}  // namespace

std::string report_page(const Failure& failure) {
  const Wording words(failure);
  Page page;
  page.title = failure.shown.test;
  page.verdict = name_of(failure.kind);
  std::ranges::replace(page.verdict, '-', ' ');
  page.sentence = headline(failure);
  // The verdict stands just above it.
  const std::string verdict = capitalized(page.verdict) + ": ";
  if (page.sentence.starts_with(verdict)) {
    page.sentence = capitalized(page.sentence.substr(verdict.size()));
  }
  page.explanation = failure.explanation;
  page.reasons = needs(words);
  if (failure.explanation && !failure.explanation->sentence.empty()) {
    page.reasons.insert(page.reasons.begin(), failure.explanation->sentence + ".");
  }
  for (const detail::Returns returns : failure.shown.returns_by_name) {
    page.returns_nothing.push_back(returns == detail::Returns::kNothing);
  }
  page.weak_memory = std::ranges::any_of(words.trace().events, &Event::missed);
  StepWriter(words, page).write();

  std::vector<Section> notes = {cure_section(words),     hint_section(words),
                                stacks_section(words),   weak_memory_section(words),
                                switches_section(words), scenario_section(words),
                                lines_section(words),    output_section(words)};
  std::ranges::move(replay_sections(words), std::back_inserter(notes));
  for (Section& note : notes) {
    if (note.text.empty()) continue;
    page.notes.push_back({std::move(note.heading), std::move(note.text), note.copyable});
  }
  return render_page(page, failure.shrunk.history);
}

}  // namespace linsift::checker
