// The memory orders that a test's atomic operations could have, and the least that meets demands.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "execution/engine.h"
#include "execution/schedule.h"

namespace linsift::checker {

// An order for each site, by its index.
using Orders = std::vector<scheduler::MemoryOrder>;

// That one site be at least this strong.
struct Raise {
  std::uint32_t site = 0;
  scheduler::MemoryOrder order = scheduler::MemoryOrder::kSeqCst;
};

// What it takes to rule out one failing execution: at least one of these.
using Demand = std::vector<Raise>;

// Whether `order` gives every guarantee of `other`.
bool covers(scheduler::MemoryOrder order, scheduler::MemoryOrder other);

// The atomic operations that have run. Sites are only ever added, so their indices stand.
struct OrderSpace {
  void add(std::span<const scheduler::AtomicSite> found);

  // The orders of the source, with `changes` applied; and back.
  Orders with(std::span<const scheduler::Mutation> changes = {}) const;
  std::vector<scheduler::Mutation> changes(const Orders& orders) const;
  Orders strongest() const { return Orders(sites.size(), scheduler::MemoryOrder::kSeqCst); }

  // Compilers refuse a failure order above the success order, so that may rise too.
  void raise(Orders& orders, Raise what) const;
  // The raises that `orders` does not meet. Those to seq_cst come last.
  std::vector<Raise> raises_from(const Orders& orders) const;

  // The number of changed sites counts most, then how far they rise.
  int cost(const Orders& orders) const;
  // The cheapest orders that meet every demand; after very many tries, the cheapest so far.
  // Nothing if a demand is empty.
  std::optional<Orders> least(std::span<const Demand> demands) const;

  std::vector<scheduler::Mutation> sites;  // Each with `to` the same as `from`.
};

}  // namespace linsift::checker
