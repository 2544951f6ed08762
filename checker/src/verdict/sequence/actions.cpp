// Reads each call's effect, and the sizes at which it is legal, from its result.
#include "sequence/actions.h"

#include <algorithm>

#include "absl/container/flat_hash_map.h"
#include "models/built_in.h"

namespace linsift::checker {
namespace {

using Kind = Effect::Kind;

constexpr Effect kImpossible = {.least_size = INT32_MAX};
constexpr Effect kWhenEmpty = {.least_size = 0, .most_size = 0};

Action action_of(CollectionOp op, const Call& call, std::int32_t capacity) {
  using enum CollectionOp;
  const bool front = op == kPushFront || op == kPopFront || op == kPeekFront;
  if (is_push(op)) {
    const Effect push = {call.first, INT32_MIN, capacity - 1, Kind::kPush, front};
    const Effect full = {.least_size = capacity};
    if (call.result == kAny && capacity != INT32_MAX) return {push, full};
    return {call.accepts(kDone) ? push : call.result == kFalse ? full : kImpossible};
  }
  const Effect read = {call.result, 1, INT32_MAX, is_pop(op) ? Kind::kPop : Kind::kPeek, front};
  if (call.result == kAny) return is_pop(op) ? Action{read, kWhenEmpty} : Action{};
  if (op == kEmpty) {
    if (call.result == kFalse) return {{.least_size = 1}};
    return {call.result == kTrue ? kWhenEmpty : kImpossible};
  }
  if (op != kSize) return {call.result == kNull ? kWhenEmpty : read};
  if (call.result % 2 == 0 || call.result / 2 >= INT32_MAX) return {kImpossible};
  const auto size = static_cast<std::int32_t>(call.result / 2);
  return {{.least_size = size, .most_size = size}};
}

Layout layout_of(Family family) {
  if (family == Family::kQueue || family == Family::kStack || is_deque(family)) return Layout::kRow;
  if (family == Family::kSmallestFirst || family == Family::kLargestFirst)
    return Layout::kPriorities;
  return family == Family::kBag ? Layout::kBag : Layout::kOther;
}

void list_values(Actions& actions, const Words& words, bool largest_first) {
  absl::flat_hash_map<Word, std::int32_t> surplus;
  for (const Word item : actions.initial) ++surplus[item];
  for (const Action& action : actions.all) {
    if (action.most().growth() > 0) ++surplus[action.most().value];
  }
  if (actions.layout == Layout::kBag || actions.layout == Layout::kPriorities) {
    for (const auto& [value, count] : surplus) actions.values.push_back(value);
    std::ranges::sort(actions.values, [&](Word a, Word b) {
      return largest_first ? words.less(b, a) : words.less(a, b);
    });
  }
  for (const Action& action : actions.all) {
    if (action.effect.growth() < 0) --surplus[action.effect.value];
  }
  for (const auto& [value, count] : surplus) {
    if (count > 0) actions.unclaimed.insert(value);
  }
}

}  // namespace

std::optional<Actions> Actions::of(const Part& part, Machine& machine, std::span<const Call> calls,
                                   std::span<const Interval> intervals) {
  const auto [family, bound] = part.specification.identity();
  Actions actions;
  const std::span<const CollectionOp> ops = operations_of(family);
  if (ops.empty()) return std::nullopt;
  actions.layout = layout_of(family);
  const bool bounded = bound != 0 && bound < INT32_MAX && family != Family::kKQueue;
  const std::int32_t capacity = bounded ? static_cast<std::int32_t>(bound) : INT32_MAX;
  if (!part.init.is_null()) {
    for (const Value& item : part.init.as_list())
      actions.initial.push_back(machine.words().encode(item));
  }
  if (std::ranges::count(actions.initial, kNull) > 0) return std::nullopt;

  actions.all.reserve(calls.size());
  for (std::size_t i = 0; i < calls.size(); ++i) {
    const CollectionOp op = ops[calls[i].code];
    if (part[i].blocked || op > CollectionOp::kEmpty || (is_push(op) && calls[i].first == kNull)) {
      return std::nullopt;
    }
    Action action = action_of(op, calls[i], capacity);
    if (calls[i].may_fail || !intervals[i].required) {
      action.alternative =
          action.effect.growth() != 0 ? std::optional(action.effect) : std::nullopt;
      action.effect = {};
    }
    action.interval = intervals[i];
    actions.all.push_back(action);
  }
  list_values(actions, machine.words(), family == Family::kLargestFirst);
  return actions;
}

}  // namespace linsift::checker
