#include "stress/board.h"

#include <algorithm>
#include <limits>
#include <string>
#include <utility>

#include "values/precedence.h"
#include "workers/message.h"

namespace linsift::checker::real {

void Slot::set_result(const Value& value) {
  kind = value.kind();
  whole = true;
  if (kind == Value::Kind::kBool) number = value.as_bool() ? 1 : 0;
  if (kind == Value::Kind::kInteger) number = value.as_integer();
  if (kind == Value::Kind::kString || kind == Value::Kind::kList) {
    const std::string bytes = pack(value);
    whole = bytes.size() <= packed.size();
    if (whole) std::ranges::copy(bytes, packed.begin());
  }
}

Tally& Tally::operator+=(const Tally& other) {
  rounds += other.rounds;
  overlapped += other.overlapped;
  undecided += other.undecided;
  failures += other.failures;
  return *this;
}

bool Fault::record(FailureKind failure, int failing_thread, std::string_view text) {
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

std::vector<Observed> Board::read(std::size_t count, std::vector<std::size_t>& lost) const {
  std::vector<Observed> observed(count);
  for (std::size_t number = 0; number < count; ++number) {
    const Slot& from = slots_[number];
    Observed& to = observed[number];
    to.call = from.call;
    to.ret = from.ret;
    if (to.ret == 0) continue;
    if (!from.whole) {
      to.result = "...";
      lost.push_back(number);
    } else if (from.kind == Value::Kind::kBool) {
      to.result = from.number != 0;
    } else if (from.kind == Value::Kind::kInteger) {
      to.result = from.number;
    } else if (from.kind != Value::Kind::kNull) {
      to.result = unpack<Value>({from.packed.data(), from.packed.size()});
    }
  }
  return observed;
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

}  // namespace linsift::checker::real
