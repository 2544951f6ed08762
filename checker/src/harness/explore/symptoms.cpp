#include "explore/symptoms.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"

namespace linsift::checker {
namespace {

std::string line_mark(const scheduler::Frames& frames) {
  return frames.empty()
             ? ""
             : absl::StrCat(frames[0].function, frames[0].source.file, ":", frames[0].source.line);
}

// The operation whose result is impossible, and whether that result is empty, true or false.
std::string result_mark(const Failure& failure) {
  if (!failure.explanation || !failure.explanation->culprit) return "";
  const History& history = failure.shrunk.history;
  const Operation& culprit = history.operations[*failure.explanation->culprit];
  const bool is_plain = culprit.result.is_null() || culprit.result.kind() == Value::Kind::kBool;
  return absl::StrCat(history.name_of(culprit), is_plain ? " " + to_string(culprit.result) : "");
}

}  // namespace

bool symptom_needs_trace(FailureKind kind) {
  using enum scheduler::End;
  return kind != kNotLinearizable && kind != kAssertion && kind != kException && kind != kInvariant;
}

Symptom symptom_of(const Failure& failure) {
  Symptom symptom{failure.kind};
  std::vector<std::string>& marks = symptom.marks;
  if (failure.kind == FailureKind::kNotLinearizable) {
    marks.push_back(result_mark(failure));
  } else if (!symptom_needs_trace(failure.kind) || !failure.trace) {
    // Values and addresses vary from one execution to the next.
    std::erase_if(marks.emplace_back(failure.shrunk.message), absl::ascii_isdigit);
  } else {
    const scheduler::Trace& trace = *failure.trace;
    for (const scheduler::Event& access : trace.race) marks.push_back(line_mark(access.frames));
    for (const scheduler::Wait& wait : trace.waits) {
      if (wait.on.kind != scheduler::AccessKind::kJoin) marks.push_back(line_mark(wait.on.frames));
    }
    // One early free has many uses.
    if (const scheduler::Event* freed = find_event(trace, trace.freed))
      marks.push_back(line_mark(freed->frames));
    if (marks.empty()) marks.push_back(line_mark(trace.failure));
  }
  std::ranges::sort(marks);
  return symptom;
}

bool is_known(const Symptom& symptom, std::span<const Symptom> known) {
  return std::ranges::any_of(known, [&](const Symptom& each) {
    return each.kind == symptom.kind && std::ranges::includes(symptom.marks, each.marks);
  });
}

}  // namespace linsift::checker
