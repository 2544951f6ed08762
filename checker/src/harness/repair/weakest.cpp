// Takes the sites in turn, and keeps the weakest order of each that passes with all kept before.
#include "repair/weakest.h"

#include <algorithm>

#include "explore/explore.h"
#include "repair/orders.h"
#include "repair/repair.h"
#include "workers/interrupt.h"

namespace linsift::checker {
namespace {

using scheduler::AccessKind;
using scheduler::MemoryOrder;

// Weakest first. Only a search for races can show that an acquire or a release is not needed.
std::vector<MemoryOrder> weaker_orders(const scheduler::Mutation& site, bool races) {
  using enum MemoryOrder;
  const MemoryOrder full = only_reads(site.kind)             ? kAcquire
                           : site.kind == AccessKind::kStore ? kRelease
                                                             : kAcqRel;
  std::vector<MemoryOrder> orders = {kRelaxed, kAcquire, kRelease, kAcqRel};
  std::erase_if(orders, [&](MemoryOrder order) {
    return !covers(full, order) || covers(order, site.from) || !covers(site.from, order) ||
           (!races && order != full);
  });
  return orders;
}

// Whether a compiler would take them: no failure order is above its success order.
bool is_well_formed(const OrderSpace& space, const Orders& orders, std::size_t changed) {
  const scheduler::Mutation& site = space.sites[changed];
  for (std::size_t i = 0; i < orders.size() && site.kind == AccessKind::kCompareExchange; ++i) {
    const scheduler::Mutation& other = space.sites[i];
    if (other.kind == AccessKind::kFailedCompareExchange && other.line == site.line &&
        other.file == site.file && orders[i] > orders[changed]) {
      return false;
    }
  }
  return true;
}

}  // namespace

absl::StatusOr<Findings> weakest(const Definition& definition, const Options& options) {
  absl::StatusOr<Survey> as_it_is = survey(definition, options);
  if (!as_it_is.ok()) return as_it_is.status();
  Findings& findings = as_it_is->findings;
  OrderAdvice& advice = findings.weakest.emplace();
  OrderSpace space;
  space.add(as_it_is->sites);
  if (findings.status != TestStatus::kPassed || space.sites.empty()) {
    advice.detail = findings.status != TestStatus::kPassed
                        ? "the test must first pass as it is"
                        : "no atomic operation with a line of your source ran";
    return std::move(findings);
  }

  const bool races = scheduler::engine()->detects_races();
  const bool complete = findings.complete.value_or(false);
  Orders orders = space.with();
  advice.detail = findings.summary;
  // Backwards, so that a compare-exchange's failure order comes before its success order.
  for (std::size_t i = orders.size(); i-- > 0 && !interrupted();) {
    for (const MemoryOrder order : weaker_orders(space.sites[i], races)) {
      Orders weaker = orders;
      weaker[i] = order;
      if (!is_well_formed(space, weaker, i)) continue;
      const absl::StatusOr<Findings> run =
          explore_mutant(definition, options, space.changes(weaker));
      if (!run.ok()) return run.status();
      if (run->status != TestStatus::kPassed || (complete && !run->complete.value_or(false)))
        continue;
      orders = std::move(weaker);
      advice.detail = run->summary;
      break;
    }
  }
  if (interrupted()) {
    findings.status = TestStatus::kInconclusive;
    findings.summary = "the test passes, but --weakest was interrupted";
    advice.detail = "the search was interrupted";
    return std::move(findings);
  }
  if (!races)
    advice.detail +=
        "; every acquire and release is kept, as only the races build can tell which guard plain "
        "data";
  advice.changes = space.changes(orders);
  advice.outcome = complete ? OrderAdvice::Outcome::kConfirmed : OrderAdvice::Outcome::kUnconfirmed;
  if (complete) save_patch(definition, options, "weakest", advice);
  return std::move(findings);
}

}  // namespace linsift::checker
