// Finds what can be taken out of a slice.
#include "decide/cuts.h"

#include <algorithm>
#include <memory>

#include "absl/container/flat_hash_map.h"
#include "models/built_in.h"

namespace linsift::checker {
namespace {

std::int64_t end_of(const Operation& operation) {
  return operation.pending ? Interval::kNever : operation.ret;
}

// A register without a cas is cut by value too: a write is a push, and a read a peek.
std::span<const CollectionOp> accesses_for(const Part& part, std::span<const Call> calls) {
  static constexpr std::array kRegister = {CollectionOp::kPeekFront, CollectionOp::kPushBack};
  const Family family = part.specification.identity().family;
  if (family != Family::kRegister) return operations_of(family);
  const bool plain = std::ranges::all_of(calls, [](const Call& call) { return call.code < 2; });
  return plain ? kRegister : std::span<const CollectionOp>();
}

}  // namespace

Cuts::Cuts(const Slice& slice)
    : slice_(slice),
      is_collection_(!operations_of(slice.part().specification.identity().family).empty()),
      roles_(slice.size()) {
  const Part part = slice.part();
  const std::unique_ptr<Machine> machine = part.specification.machine();
  machine->start(part.init);
  std::vector<Call> calls(part.size());
  for (std::size_t i = 0; i < part.size(); ++i) {
    calls[i] = part.bind(*machine, i);
    machine->declare(calls[i]);
  }
  for (std::size_t i = 0; i < part.size(); ++i) {
    Call call = calls[i];
    if (machine->observes(call)) {
      roles_[i].own = static_cast<std::uint32_t>(lives_.size());
      lives_.push_back({part[i].call, part[i].pending ? part[i].call : part[i].ret});
    } else if (!call.may_fail) {
      roles_[i].overwrites = machine->overwrites(call);
      call.result = kAny;
      roles_[i].resets = machine->overwrites(call);
    }
  }
  group_values(*machine, calls);
}

void Cuts::group_values(Machine& machine, std::span<const Call> calls) {
  const Part part = slice_.part();
  const std::span<const CollectionOp> accesses = accesses_for(part, calls);
  if (accesses.empty()) return;
  // What the first state holds stays, and so does what could be taken for a failure.
  absl::flat_hash_map<Word, std::uint32_t> units = {
      {kAny, kNone}, {kNull, kNone}, {kFalse, kNone}, {kEmptyList, kNone}};
  units.reserve(calls.size() / 2);
  const bool listed = is_collection_ && !part.init.is_null();
  for (const Value& item : listed ? part.init.as_list() : std::span(&part.init, 1)) {
    units[machine.words().encode(item)] = kNone;
  }

  std::vector<std::int32_t> balances(lives_.size());
  for (std::size_t i = 0; i < calls.size(); ++i) {
    const Call& call = calls[i];
    const CollectionOp access = accesses[call.code];
    Role& role = roles_[i];
    if (part[i].blocked) continue;
    if (access == CollectionOp::kSize || access == CollectionOp::kEmpty ||
        (is_push(access) && call.result == kFalse)) {
      role.counts =
          call.result != kAny && !(access == CollectionOp::kEmpty && call.result == kTrue);
      continue;
    }
    role.unknown_effect =
        is_collection_ && call.result == kAny && !part[i].pending && !is_peek(access);
    const auto [entry, is_new] = units.emplace(is_push(access) ? call.first : call.result,
                                               static_cast<std::uint32_t>(lives_.size()));
    if (is_new) {
      lives_.push_back({.is_value = true});
      balances.push_back(0);
    }
    role.value = entry->second;
    if (role.value == kNone) continue;
    balances[role.value] += is_push(access) ? 1 : is_pop(access) ? -1 : 0;
    Life& life = lives_[role.value];
    life.from = std::min(life.from, part[i].call);
    life.to = std::max(life.to, part[i].pending ? part[i].call : part[i].ret);
  }
  for (std::size_t unit = 0; unit < lives_.size(); ++unit) {
    if (balances[unit] > 0) lives_[unit].to = Interval::kNever;
  }
}

void Cuts::mark(std::uint32_t position, std::vector<bool>& units) const {
  for (const std::uint32_t unit : {roles_[position].value, roles_[position].own}) {
    if (unit != kNone) units[unit] = true;
  }
}

Slice Cuts::keeping(const std::vector<bool>& units) const {
  // The values taken out, by start, each with the latest end so far.
  std::vector<Life> gone;
  if (std::ranges::any_of(roles_,
                          [](const Role& role) { return role.counts || role.unknown_effect; })) {
    for (std::size_t unit = 0; unit < lives_.size(); ++unit) {
      if (!units[unit] && lives_[unit].is_value) gone.push_back(lives_[unit]);
    }
    std::ranges::sort(gone, {}, &Life::from);
    for (std::size_t i = 1; i < gone.size(); ++i) gone[i].to = std::max(gone[i].to, gone[i - 1].to);
  }
  const auto meets_gone_value = [&](const Operation& operation) {
    const auto later = std::ranges::upper_bound(gone, end_of(operation), {}, &Life::from);
    return later != gone.begin() && std::prev(later)->to >= operation.call;
  };

  const Part part = slice_.part();
  return slice_.filtered([&](std::uint32_t position, Operation& operation) {
    const Role& role = roles_[position];
    if (operation.blocked || (role.value != kNone && !units[role.value]) ||
        (role.own != kNone && !units[role.own])) {
      return false;
    }
    if (role.unknown_effect && meets_gone_value(operation)) {
      // It may have taken that value, or found the collection full of it: now it may do nothing.
      operation.may_fail = true;
      const bool is_a_push = part.specification.signatures()[part.codes[position]].returns_nothing;
      operation.result = is_a_push ? Value(false) : Value();
    }
    return !role.counts || !meets_gone_value(operation);
  });
}

std::optional<std::uint32_t> Cuts::last_reset_before(std::int64_t time) const {
  std::optional<std::uint32_t> last;
  for (std::uint32_t i = 0; i < slice_.size(); ++i) {
    if (!roles_[i].resets || end_of(slice_[i]) >= time) continue;
    if (!last || slice_[i].call > slice_[*last].call) last = i;
  }
  return last;
}

// A counter's adds commute, so those that are over go into its first state. One that overlaps them
// then sees them all, and its result can no longer be checked.
Slice Cuts::summed_until(std::int64_t time) const {
  const auto is_over = [&](const Operation& each) { return end_of(each) < time && !each.may_fail; };
  const Value& init = slice_.part().init;
  std::uint64_t sum = init.is_null() ? 0 : init.as_integer();
  std::optional<std::int64_t> last_return;
  for (const Operation& each : slice_.history().operations) {
    if (!is_over(each) || each.args.size() == 0) continue;
    sum += each.args[0].as_integer();
    last_return = std::max(last_return.value_or(each.ret), each.ret);
  }
  Slice rest = slice_.filtered([&](std::uint32_t position, Operation& operation) {
    if (operation.blocked || is_over(operation)) return false;
    if (operation.pending || operation.call > last_return) return true;
    operation.unchecked = true;
    return roles_[position].own == kNone;
  });
  if (last_return) rest.set_init(sum);
  return rest;
}

Slice Cuts::since(std::int64_t time) const {
  if (slice_.part().specification.identity().family == Family::kCounter) return summed_until(time);
  const std::optional<std::uint32_t> reset = last_reset_before(time);
  if (!reset) {
    std::vector<bool> units(lives_.size());
    for (std::size_t unit = 0; unit < units.size(); ++unit) units[unit] = lives_[unit].to >= time;
    return keeping(units);
  }
  // Nothing before the reset matters after it. What may be before it must be legal in any state.
  const Operation& anchor = slice_[*reset];
  return slice_.filtered([&](std::uint32_t position, Operation& operation) {
    if (operation.blocked || end_of(operation) < anchor.call) return false;
    if (operation.call > anchor.ret || operation.pending) return true;
    operation.unchecked |= !roles_[position].overwrites;
    return roles_[position].own == kNone;
  });
}

Slice Cuts::around(std::int64_t from, std::int64_t to, std::size_t witnesses) const {
  if (!is_collection_) return since(from).until(to);
  std::vector<bool> units(lives_.size());
  for (std::uint32_t i = 0; i < slice_.size(); ++i) {
    const Operation& operation = slice_[i];
    if (operation.call <= to && (operation.pending ? operation.call : operation.ret) >= from) {
      mark(i, units);
    }
  }
  std::vector<std::uint32_t> staying;
  for (std::uint32_t unit = 0; unit < units.size(); ++unit) {
    if (!units[unit] && lives_[unit].from < from && lives_[unit].to > to) staying.push_back(unit);
  }
  // Those that stay longest are the likeliest to be in the way.
  std::ranges::stable_sort(staying, std::greater(),
                           [&](std::uint32_t unit) { return lives_[unit].to; });
  staying.resize(std::min(staying.size(), witnesses));
  for (const std::uint32_t unit : staying) units[unit] = true;
  return keeping(units);
}

}  // namespace linsift::checker
