// Bisects a history by time. Checking a long prefix is dear, so each guess comes from a small slice
// around the suspects, and is then confirmed by one check of the prefix before it.
#include "explain/locate.h"

#include <algorithm>

#include "decide/cuts.h"
#include "decide/split.h"
#include "explain/probe.h"

namespace linsift::checker {
namespace {

constexpr std::size_t kFirstReach = 64;  // In returns, back from the suspects.

// The suspects' key, if that is illegal by itself; otherwise all of `whole`.
Slice part_at_fault(const Slice& whole, std::span<const std::uint32_t> suspects,
                    const Budget& budget) {
  const Part all = whole.part();
  if (suspects.empty() || !splits_by_key(all)) return whole;
  Split split;
  split.divide(all);
  const Part part = split.part(all, split.part_of(suspects.back()));
  Slice key(part);
  const bool is_to_blame = Probe(part.specification, budget)(key) != Verdict::kLinearizable;
  return is_to_blame ? key : whole;
}

// A time by which the history is illegal, close to the first at which the suspects' part is.
Fault propose(const Slice& whole, std::span<const std::uint32_t> suspects, std::int64_t limit,
              const Budget& budget) {
  Slice part = part_at_fault(whole, suspects, budget);
  const std::vector<std::int64_t> times = part.returns();
  if (times.empty()) return {std::move(part)};
  std::int64_t guess = suspects.empty() ? times.back() : times.front();
  for (const std::uint32_t suspect : suspects) {
    guess = std::max(guess, whole[suspect].pending ? whole[suspect].call : whole[suspect].ret);
  }
  guess = std::min(guess, limit);

  Probe probe(part.part().specification, budget);
  const std::size_t centre = std::ranges::lower_bound(times, guess) - times.begin();
  if (centre > 4 * kFirstReach && !probe.spent()) {
    const Cuts cuts(part);
    for (std::size_t reach = kFirstReach; 2 * reach < centre && !probe.spent(); reach *= 16) {
      Slice slice = cuts.since(times[centre - reach]);
      const std::optional<std::int64_t> time = first_illegal(slice, guess, probe);
      // Before that, the operations that were cut could have made up for the fault.
      if (time && *time >= times[centre - reach]) return {std::move(slice), time};
      if (2 * slice.size() > part.size()) break;
    }
  }
  const std::optional<std::int64_t> time = first_illegal(part, guess, probe);
  return {std::move(part), time};
}

}  // namespace

std::optional<std::int64_t> first_illegal(const Slice& slice, std::int64_t guess, Probe& probe) {
  const std::vector<std::int64_t> times = slice.returns();
  std::size_t low = 0;              // Legal before this one,
  std::size_t high = times.size();  // and illegal by this one, if there is such.
  std::size_t at = std::ranges::lower_bound(times, guess) - times.begin();
  for (std::size_t stride = 1; low < high && !probe.spent(); stride *= 2) {
    if (at < low || at >= high) at = stride == 1 ? high - 1 : low + (high - low) / 2;
    if (probe.rejects(slice.until(times[at]))) {
      high = at;
      at -= std::min(at, stride);
    } else {
      low = at + 1;
      at += stride;
    }
    stride = std::min(stride, times.size());
  }
  return high < times.size() ? std::optional(times[high]) : std::nullopt;
}

Decision decide_slice(const AnyModel& model, const Slice& slice, const Budget& budget) {
  if (slice.returns_nothing()) return {.verdict = Verdict::kLinearizable};
  Settings settings = {.max_memory = budget.max_memory, .max_steps = budget.max_steps};
  if (budget.deadline) settings.time = *budget.deadline - Budget::Clock::now();
  Decision decision = decide(model, slice.history(), settings).value_or(Decision());
  for (std::uint32_t& index : decision.witness) index = slice.sources()[index];
  for (std::uint32_t& index : decision.suspects) index = slice.sources()[index];
  return decision;
}

Fault locate(const AnyModel& model, const Slice& whole, std::vector<std::uint32_t> suspects,
             const Budget& budget) {
  if (std::ranges::any_of(whole.history().operations, &Operation::blocked)) {
    Decision finished = decide_slice(model, whole.until(Interval::kNever), budget);
    if (finished.verdict != Verdict::kNotLinearizable) {
      return {.slice = part_at_fault(whole, suspects, budget),
              .deadlock = finished.verdict == Verdict::kLinearizable,
              .witness = std::move(finished.witness)};
    }
    suspects = std::move(finished.suspects);
  }

  Fault fault = propose(whole, suspects, Interval::kNever, budget);
  const std::vector<std::int64_t> times = whole.returns();
  std::size_t legal = 0;  // The history is legal before this one of the times.
  // Halving every other turn bounds the turns, however many faults there are.
  for (bool halve = false; fault.time && Budget(budget).allows(0); halve = !halve) {
    const std::size_t illegal = std::ranges::lower_bound(times, *fault.time) - times.begin();
    fault.is_first = illegal <= legal;
    if (fault.is_first) break;
    const std::size_t at = halve ? legal + (illegal - legal) / 2 : illegal - 1;
    Decision earlier = decide_slice(model, whole.until(times[at]), budget);
    if (earlier.verdict == Verdict::kUnknown) break;
    if (earlier.verdict == Verdict::kLinearizable) {
      legal = at + 1;
      fault.witness = std::move(earlier.witness);
      continue;
    }
    Fault sooner = propose(whole, earlier.suspects, times[at], budget);
    if (!sooner.time || *sooner.time > times[at]) sooner = {whole, times[at]};
    fault.slice = std::move(sooner.slice);
    fault.time = sooner.time;
  }
  return fault;
}

}  // namespace linsift::checker
