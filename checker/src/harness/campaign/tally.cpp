#include "campaign/tally.h"

#include <algorithm>
#include <tuple>

namespace linsift::checker {

void add_limits(LimitHits& all, const LimitHits& more) {
  for (const LimitHit& hit : more) {
    if (std::ranges::find(all, hit) == all.end()) all.push_back(hit);
  }
}

LimitHits hits_of(scheduler::LimitSet limits) {
  LimitHits hits;
  for (const scheduler::LimitRow& row : scheduler::kLimits) {
    const scheduler::Limit limit = *scheduler::Limit::named(row.name);
    if (limits.has(limit)) hits.push_back({limit, ""});
  }
  return hits;
}

Diagnostics Diagnostics::of_this_process(bool with_sites) {
  scheduler::Engine* const engine = scheduler::engine();
  if (engine == nullptr) return {};
  Diagnostics diagnostics{engine->limits(), {}, engine->suppressed_races()};
  if (with_sites) diagnostics.sites = engine->atomic_sites();
  return diagnostics;
}

void Diagnostics::add(const Diagnostics& other) {
  using scheduler::AtomicSite;
  add_limits(limits, other.limits);
  suppressed_races = std::max(suppressed_races, other.suppressed_races);
  if (other.sites.empty()) return;

  sites.insert(sites.end(), other.sites.begin(), other.sites.end());
  std::ranges::sort(sites, {}, [](const AtomicSite& site) {
    return std::tuple<const std::string&, int, scheduler::AccessKind, bool, int, bool>(
        site.file, site.line, site.kind, !site.order,
        site.order ? static_cast<int>(*site.order) : 0, !site.reached);
  });
  // A site whose order is unknown is one that another process may have reached.
  const auto repeats = [](const AtomicSite& a, const AtomicSite& b) {
    return a.file == b.file && a.line == b.line && a.kind == b.kind &&
           (!b.order || a.order == b.order);
  };
  sites.erase(std::unique(sites.begin(), sites.end(), repeats), sites.end());
}

void Counts::add(const Counts& other) {
  executions += other.executions;
  unchecked += other.unchecked;
  pruned += other.pruned;
  work += other.work;
  accesses += other.accesses;
  overlapped += other.overlapped;
  failures += other.failures;
  threads = std::max(threads, other.threads);
  actions = std::max(actions, other.actions);
  can_reject |= other.can_reject;
  out_of_budget |= other.out_of_budget;
  incomplete |= other.incomplete;
  limits.add(other.limits);
}

void HitSums::add(const scheduler::Hits& hits) {
  for (const auto& [block, times, overlapped] : hits.blocks) {
    scheduler::BlockHits& sum = blocks_[block];
    sum = {block, sum.times + times, sum.overlapped + overlapped};
  }
  for (const auto& [stack, succeeded, failed] : hits.exchanges) {
    scheduler::ExchangeHits& sum = exchanges_[stack];
    sum = {stack, sum.succeeded + succeeded, sum.failed + failed};
  }
}

scheduler::Hits HitSums::hits() const {
  scheduler::Hits all;
  for (const auto& [block, sum] : blocks_) all.blocks.push_back(sum);
  for (const auto& [stack, sum] : exchanges_) all.exchanges.push_back(sum);
  return all;
}

void Totals::add(const Tally& tally) {
  hits.add(tally.hits);
  if (!tally.lesson.empty()) lessons.emplace_back(counts.executions, tally.lesson);
  if (!counts.out_of_budget) calls = std::max(calls, tally.calls_before);
  forecast.executions += tally.forecast.executions;
  forecast.seconds += tally.forecast.seconds;
  counts.add(tally.counts);
  for (const auto& [text, times] : tally.outcomes) outcomes[text] += times;
  if (tally.counts.executions > 0 && scenarios.size() < kMaxScenariosCounted) {
    scenarios.insert(tally.scenario_hash);
  }
  if (!cut_off) cut_off = tally.cut_off;
  share = std::max(share, tally.share);
}

}  // namespace linsift::checker
