#include "stress/board.h"

#include <algorithm>
#include <limits>
#include <string>
#include <utility>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "formats/parse_value.h"
#include "scenario/judge.h"
#include "scenario/notation.h"
#include "text/escape.h"
#include "values/precedence.h"

namespace linsift::checker {
namespace {

const char* phase_text(Phase phase) {
  switch (phase) {
    case Phase::kFactory:
      return " in the factory";
    case Phase::kInvariant:
      return " in an invariant";
    case Phase::kDestructor:
      return " in the destructor";
    case Phase::kAlone:
      return " when these operations were run again on one thread, as their own specification";
    default:
      return "";
  }
}

}  // namespace

void Slot::set_result(const Value& value) {
  kind = value.kind();
  whole = true;
  if (kind == Value::Kind::kBool) number = value.as_bool() ? 1 : 0;
  if (kind == Value::Kind::kInteger) number = value.as_integer();
  if (kind == Value::Kind::kString || kind == Value::Kind::kList) {
    const std::string text = to_string(value);
    whole = text.size() < json.size();
    if (whole) json[text.copy(json.data(), text.size())] = '\0';
  }
}

Value Slot::result() const {
  if (!whole) return "...";
  if (kind == Value::Kind::kNull) return nullptr;
  if (kind == Value::Kind::kBool) return number != 0;
  if (kind == Value::Kind::kInteger) return number;
  std::string_view text = json.data();
  return histories::take_value(text).value();
}

bool WorkerFault::record(FailureKind failure, int failing_thread, std::string_view text) {
  if (claimed.exchange(true)) return false;
  kind = failure;
  thread = failing_thread;
  size = text.copy(message.data(), message.size());
  recorded = true;
  return true;
}

std::uint64_t Board::progress() const {
  std::uint64_t sum = 0;
  for (const BoardHead::Pulse& pulse : head_->pulses) {
    sum += pulse.operations.load(std::memory_order_relaxed);
  }
  return sum;
}

Failure Board::post_mortem(const Task& task, const Scenario& scenario,
                           const WorkerEvent& end) const {
  const WorkerFault& fault = head_->fault;
  const bool hung = !fault.recorded && end.kind != WorkerEvent::Kind::kCrashed;
  std::vector<Observed> observed(scenario.size());
  for (std::size_t number = 0; number < observed.size(); ++number) {
    const Slot& slot = slots_[number];
    observed[number] = {slot.call, slot.ret, slot.ret != 0 ? slot.result() : Value()};
  }
  Failure failure;
  Evidence& evidence = failure.shrunk = evidence_of(task.definition, scenario, observed, hung);

  std::vector<std::string> waiters;
  bool blocking = true;
  std::size_t number = 0;
  auto operation = evidence.history.operations.begin();
  scenario.for_each([&](const Action& action, int thread) {
    const Slot& slot = slots_[number++];
    if (slot.call == 0) return;
    operation++->unchecked |= slot.ret != 0 && !slot.whole;
    if (slot.ret != 0) return;
    waiters.push_back(absl::StrFormat("thread %d in %s", thread,
                                      histories::abbreviated(to_text(task.definition, action))));
    blocking &= task.definition.operations[action.operation].blocking;
  });

  failure.kind = fault.recorded ? fault.kind : FailureKind::kCrash;
  evidence.message = fault.cause(end);
  if (fault.recorded) evidence.thread = fault.thread;
  if (hung) {
    const bool asleep = end.kind == WorkerEvent::Kind::kAsleep;
    failure.kind =
        asleep || (blocking && !waiters.empty()) ? FailureKind::kDeadlock : FailureKind::kLivelock;
    evidence.message = absl::StrFormat(
        "no progress for %g s, %s%s%s",
        std::chrono::duration<double>(task.options.hang_timeout).count(),
        asleep ? "asleep" : "spinning", waiters.empty() ? "" : ": ", absl::StrJoin(waiters, ", "));
  }
  if (failure.kind != FailureKind::kInvariant) evidence.message += phase_text(head_->phase);
  return failure;
}

bool any_overlap(const Scenario& scenario, std::span<const Observed> observed) {
  std::span<const Observed> rest = observed.subspan(scenario.before.size());
  for (std::size_t i = 0; i < scenario.columns.size(); ++i) {
    const std::span<const Observed> ours = rest.first(scenario.columns[i].size());
    rest = rest.subspan(ours.size());
    auto next = rest.begin();
    for (std::size_t j = i + 1; j < scenario.columns.size(); ++j) {
      auto a = ours.begin();
      auto b = next;
      next += std::ssize(scenario.columns[j]);
      // Both are in order, so the one that ends first can meet nothing later.
      while (a != ours.end() && b != next) {
        if (a->call <= b->ret && b->call <= a->ret) return true;
        ++(a->ret < b->ret ? a : b);
      }
    }
  }
  return false;
}

Evidence evidence_of(const Definition& definition, const Scenario& scenario,
                     std::vector<Observed> observed, bool asleep) {
  std::int64_t first = std::numeric_limits<std::int64_t>::max();
  for (const Observed& seen : observed) {
    if (seen.call != 0) first = std::min(first, seen.call);
  }
  for (Observed& seen : observed) {
    if (seen.call != 0) seen.call -= first - 1;
    if (seen.ret != 0) seen.ret -= first - 1;
  }
  Evidence evidence;
  evidence.scenario = scenario;
  evidence.observed = std::move(observed);
  build_history(definition, scenario, evidence.observed, asleep, evidence.history);
  histories::settle_may_fail(evidence.history);
  return evidence;
}

}  // namespace linsift::checker
