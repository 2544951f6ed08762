// Reads the lifetimes of a collection's items from a history.
#include "models/lifetimes.h"

#include <algorithm>
#include <numeric>

namespace linsift::checker {
namespace {

// Whether a result surely is an item. Null, false or [] may be one, or may be a failure.
bool is_item(Word word) {
  return word != kAny && word != kNull && word != kFalse && word != kEmptyList;
}

}  // namespace

void Lifetimes::learn(Identity identity, std::span<const Word> initial, std::span<const Call> calls,
                      std::span<Interval> intervals) {
  records_.clear();
  records_.reserve(initial.size() + calls.size() / 2);
  lifetimes_.assign(1, Lifetime());
  tops_.clear();
  tallies_ = 1;
  unseen_items_matter_ = false;
  for (const Word word : initial) {
    ++records_[word].pushes;
    records_[word].initial = true;
  }
  const std::span<const CollectionOp> accesses = operations_of(identity.family);
  const std::int64_t first_unknown_pop = count(accesses, calls, intervals);
  for (std::size_t i = 0; i < calls.size(); ++i) {
    if (intervals[i].required || !is_push(accesses[calls[i].code])) continue;
    const Record& record = of(calls[i].first);
    if (record.seen && record.pushes == 1 && is_item(calls[i].first)) {
      intervals[i].require_by(record.first_seen);
    }
  }
  const Family family = identity.family;
  if (family == Family::kQueue || family == Family::kKQueue || family == Family::kStack ||
      is_deque(family)) {
    date(identity, first_unknown_pop, calls, intervals);
    note_peeks(accesses, calls, intervals);
  }
  if (family == Family::kQueue) {
    count_ahead();
    narrow_fifo(calls, intervals);
  }
}

std::int64_t Lifetimes::count(std::span<const CollectionOp> accesses, std::span<const Call> calls,
                              std::span<const Interval> intervals) {
  std::int64_t first_unknown_pop = Interval::kNever;
  for (std::size_t i = 0; i < calls.size(); ++i) {
    const Call& call = calls[i];
    const CollectionOp access = accesses[call.code];
    if (is_push(access)) {
      records_[call.first].pushes += call.result == kFalse ? 0 : 1;
      unseen_items_matter_ |=
          call.result == kFalse || (call.result == kAny && intervals[i].required);
    } else if (!is_pop(access) && !is_peek(access)) {
      unseen_items_matter_ = true;
    } else if (call.result == kAny) {
      if (is_pop(access)) first_unknown_pop = std::min(first_unknown_pop, intervals[i].call);
      unseen_items_matter_ |= is_pop(access) && intervals[i].required;
    } else {
      Record& record = records_[call.result];
      record.seen = true;
      record.first_seen = std::min(record.first_seen, intervals[i].ret);
      record.pops += is_pop(access) && is_item(call.result) ? 1 : 0;
    }
  }
  return first_unknown_pop;
}

void Lifetimes::date(Identity identity, std::int64_t first_unknown_pop, std::span<const Call> calls,
                     std::span<const Interval> intervals) {
  const std::span<const CollectionOp> accesses = operations_of(identity.family);
  // Only in a strict queue do the items of one value leave in the order in which they came.
  std::vector<Record*> repeated;
  for (const Call& call : calls) {
    if (!is_push(accesses[call.code]) || !is_item(call.first)) continue;
    Record& record = records_[call.first];
    if (record.lifetime != 0 || record.initial || record.pushes == 0) continue;
    if (record.pushes > 1 && identity.family != Family::kQueue) continue;
    record.lifetime = static_cast<std::uint32_t>(lifetimes_.size());
    lifetimes_.resize(lifetimes_.size() + std::max(record.pushes, record.pops),
                      {.earliest = Interval::kNever});
    if (record.pushes > 1) {
      record.tally = static_cast<std::uint32_t>(tallies_++);
      repeated.push_back(&record);
    }
  }

  std::vector<std::uint32_t> dated(tallies_);
  std::vector<std::uint32_t> pops;
  for (std::uint32_t i = 0; i < calls.size(); ++i) {
    if (is_pop(accesses[calls[i].code]) && is_item(calls[i].result)) pops.push_back(i);
  }
  // This is each thread's own order too.
  std::ranges::stable_sort(
      pops, {}, [&](std::uint32_t i) { return std::pair(intervals[i].call, intervals[i].ret); });
  for (std::uint32_t turn = 0; turn < pops.size(); ++turn) {
    const Call& call = calls[pops[turn]];
    const Record& record = of(call.result);
    if (record.lifetime == 0) continue;
    const bool single = record.tally == 0;
    lifetimes_[record.lifetime + (single ? 0 : dated[record.tally]++)] = {
        .earliest = intervals[pops[turn]].call,
        .latest = intervals[pops[turn]].ret,
        .thread = call.thread,
        .turn = single ? turn + 1 : 0,
        .by_front = accesses[call.code] == CollectionOp::kPopFront,
        .by_back = accesses[call.code] == CollectionOp::kPopBack};
  }

  // The k-th pop of a value lies between the k-th call and the k-th return of them all.
  std::vector<std::int64_t> returns;
  for (const Record* record : repeated) {
    const std::span<Lifetime> lifetimes(&lifetimes_[record->lifetime],
                                        std::max(record->pushes, record->pops));
    const std::span<Lifetime> popped = lifetimes.first(record->pops);
    returns.clear();
    for (const Lifetime& lifetime : popped) returns.push_back(lifetime.latest);
    std::ranges::sort(returns);

    for (std::size_t k = 0; k < popped.size(); ++k) popped[k].latest = returns[k];
    for (Lifetime& lifetime : lifetimes) {
      if (!record->claimed()) lifetime.earliest = std::min(lifetime.earliest, first_unknown_pop);
    }
  }
  for (Lifetime& lifetime : lifetimes_) {
    if (!lifetime.by_front && !lifetime.by_back)
      lifetime.earliest = std::min(lifetime.earliest, first_unknown_pop);
  }
}

void Lifetimes::note_peeks(std::span<const CollectionOp> accesses, std::span<const Call> calls,
                           std::span<const Interval> intervals) {
  for (std::size_t i = 0; i < calls.size(); ++i) {
    const CollectionOp access = accesses[calls[i].code];
    const Word word = is_push(access) ? calls[i].first : is_peek(access) ? calls[i].result : kAny;
    if (!is_item(word) || calls[i].result == kFalse) continue;
    const Record& record = of(word);
    if (record.lifetime == 0 || record.tally != 0) continue;
    Lifetime& lifetime = lifetimes_[record.lifetime];
    if (is_push(access)) {
      lifetime.pushed = intervals[i].ret;
      continue;
    }
    lifetime.earliest = std::max(lifetime.earliest, intervals[i].call);
    if (access == CollectionOp::kPeekFront) {
      lifetime.by_front = true;
      lifetime.latest = std::min(lifetime.latest, intervals[i].ret);
    } else {
      lifetime.seen_on_top = true;
      tops_.emplace_back(record.lifetime, intervals[i].call, intervals[i].ret);
    }
  }
  std::ranges::sort(tops_);
}

bool Lifetimes::hides(const Lifetime& upper, std::uint32_t lower) const {
  const auto peek =
      std::ranges::upper_bound(tops_, std::tuple(lower, upper.pushed, Interval::kNever));
  return peek != tops_.end() && std::get<0>(*peek) == lower && std::get<2>(*peek) < upper.earliest;
}

void Lifetimes::count_ahead() {
  std::vector<std::int64_t> departures;
  for (const Lifetime& lifetime : lifetimes_) {
    if (lifetime.by_front) departures.push_back(lifetime.latest);
  }
  std::ranges::sort(departures);
  for (Lifetime& lifetime : lifetimes_) {
    const auto ahead = std::ranges::lower_bound(departures, lifetime.earliest) - departures.begin();
    // A peek can put an item at the front before it leaves: it is not ahead of itself.
    const bool counts_itself = lifetime.by_front && lifetime.latest < lifetime.earliest;
    lifetime.ahead = static_cast<std::uint32_t>(ahead) - (counts_itself ? 1 : 0);
  }
}

// An item that is seen at the front before another can have left was also pushed before it. That
// makes a pending push of it as short as its neighbours.
void Lifetimes::narrow_fifo(std::span<const Call> calls, std::span<Interval> intervals) const {
  struct Push {
    Lifetime lifetime;
    Interval* interval;
  };
  const std::span<const CollectionOp> accesses = operations_of(Family::kQueue);
  std::vector<Push> pushes;
  for (std::size_t i = 0; i < calls.size(); ++i) {
    if (!is_push(accesses[calls[i].code]) || calls[i].result == kFalse) continue;
    const Record& record = of(calls[i].first);
    if (record.lifetime == 0 || record.tally != 0) continue;
    const Lifetime& lifetime = lifetimes_[record.lifetime];
    if (!lifetime.by_front && calls[i].result == kAny) continue;  // It may have had no effect.
    pushes.push_back({lifetime, &intervals[i]});
  }

  std::ranges::sort(pushes, {}, [](const Push& push) { return push.lifetime.earliest; });
  std::vector<std::int64_t> first_return(pushes.size() + 1, Interval::kNever);
  for (std::size_t i = pushes.size(); i-- > 0;) {
    first_return[i] = std::min(first_return[i + 1], pushes[i].interval->ret);
  }
  for (const Push& push : pushes) {
    const auto later =
        std::ranges::upper_bound(pushes, push.lifetime.latest, {},
                                 [](const Push& other) { return other.lifetime.earliest; });
    push.interval->require_by(first_return[later - pushes.begin()]);
  }
}

}  // namespace linsift::checker
