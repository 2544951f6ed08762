// The counter monitor, for a counter that only rises or only falls. Every result then says where
// its operation stands, so there is one order to try.
#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "monitors/containers.h"
#include "monitors/sorted_order.h"

namespace linsift::checker::monitors {
namespace {

struct Reading {
  std::int64_t before = 0;  // The counter's value.
  std::int64_t amount = 0;
  Index operation = 0;
};

struct Readings {
  std::vector<Reading> completed;
  std::vector<Reading> pending;  // Adds, with no `before`.
  bool falls = false;
  Index not_a_number = kNone;
};

// Nothing if the counter goes both ways or may overflow, or if an add's result is unchecked.
std::optional<Readings> gather(const Subject& subject, std::int64_t start) {
  Readings readings;
  readings.completed.reserve(subject.size());
  bool rises = false;
  std::int64_t farthest = start;
  for (Index at = 0; at < subject.size(); ++at) {
    const Operation& operation = subject[at];
    if (subject.is_idle(operation)) continue;
    const std::int64_t amount =
        subject.method(operation) == Method::kAdd ? operation.args[0].as_integer() : 0;
    rises |= amount > 0;
    readings.falls |= amount < 0;
    if (__builtin_add_overflow(farthest, amount, &farthest)) return std::nullopt;
    if (operation.pending) {
      if (amount != 0) readings.pending.push_back({0, amount, at});
    } else if (operation.unchecked) {
      return std::nullopt;
    } else if (operation.result.kind() == Value::Kind::kInteger) {
      readings.completed.push_back({operation.result.as_integer(), amount, at});
    } else {
      readings.not_a_number = at;
    }
  }
  if (rises && readings.falls) return std::nullopt;
  return readings;
}

}  // namespace

MonitorAnswer monitor_counter(const Subject& subject, const Timeline& timeline) {
  const Value& initial = subject.query().initial;
  if (!initial.is_null() && initial.kind() != Value::Kind::kInteger) return not_applicable();
  std::int64_t value = initial.is_null() ? 0 : initial.as_integer();
  std::optional<Readings> readings = gather(subject, value);
  if (!readings) return not_applicable();
  if (readings->not_a_number != kNone) return reject({readings->not_a_number});

  std::vector<Reading>& completed = readings->completed;
  std::vector<Reading>& pending = readings->pending;
  const auto progress = [&](std::int64_t number) { return readings->falls ? ~number : number; };
  const auto call = [&](const Reading& one) { return timeline.windows[one.operation].call; };
  // Of those that saw one value, the gets go first, by call, and then the add.
  sort_by_key(completed,
              [&](const Reading& one) { return one.amount == 0 ? call(one) : timeline.end; });
  sort_by_key(completed, [&](const Reading& one) { return progress(one.before); });
  sort_by_key(pending, call);
  const bool pending_are_alike = std::ranges::all_of(
      pending, [&](const Reading& add) { return add.amount == pending[0].amount; });

  std::vector<Index> order;
  order.reserve(completed.size());
  auto unused = pending.begin();
  for (const Reading& reading : completed) {
    // Only pending adds can fill a gap. Among equal ones, the first called is the best choice.
    for (; progress(value) < progress(reading.before) && unused != pending.end(); ++unused) {
      if (!pending_are_alike) return not_applicable();
      value += unused->amount;
      order.push_back(unused->operation);
    }
    if (value != reading.before) {
      if (order.empty()) return reject({reading.operation});
      return reject({order.back(), reading.operation});
    }
    value += reading.amount;
    order.push_back(reading.operation);
  }
  return judge_order(std::move(order), timeline);
}

}  // namespace linsift::checker::monitors
