// The least orders that meet some demands, against a search of all orders.
#include "repair/orders.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <climits>

#include "linsift/random.h"

namespace linsift::checker {
namespace {

using scheduler::AccessKind;
using scheduler::MemoryOrder;
using enum MemoryOrder;

// Acquire is 1, release 2 and seq_cst 4.
int guarantees(MemoryOrder order) {
  return order == kSeqCst    ? 7
         : order == kAcqRel  ? 3
         : order == kRelease ? 2
         : order == kAcquire ? 1
                             : 0;
}
bool has_all(MemoryOrder order, MemoryOrder other) {
  return (guarantees(other) & ~guarantees(order)) == 0;
}

std::vector<MemoryOrder> orders_of(AccessKind kind) {
  if (kind == AccessKind::kLoad) return {kRelaxed, kAcquire, kSeqCst};
  if (kind == AccessKind::kStore) return {kRelaxed, kRelease, kSeqCst};
  return {kRelaxed, kAcquire, kRelease, kAcqRel, kSeqCst};
}

bool meets(const Orders& orders, const std::vector<Demand>& demands) {
  return std::ranges::all_of(demands, [&](const Demand& demand) {
    return std::ranges::any_of(
        demand, [&](Raise raise) { return has_all(orders[raise.site], raise.order); });
  });
}

int least_cost(const OrderSpace& space, const std::vector<Demand>& demands, const Orders& start) {
  if (start.size() == space.sites.size())
    return meets(start, demands) ? space.cost(start) : INT_MAX;
  int least = INT_MAX;
  const scheduler::Mutation& site = space.sites[start.size()];
  for (const MemoryOrder order : orders_of(site.kind)) {
    if (!has_all(order, site.from)) continue;
    Orders longer = start;
    longer.push_back(order);
    least = std::min(least, least_cost(space, demands, longer));
  }
  return least;
}

TEST(Orders, LeastAgreesWithASearchOfAll) {
  int impossible = 0;
  for (std::uint64_t seed = 0; seed < 1000; ++seed) {
    Random random(seed);
    OrderSpace space;
    for (int line = 1; line <= 5; ++line) {
      const auto kind = static_cast<AccessKind>(random.below(3));
      const std::vector<MemoryOrder> orders = orders_of(kind);
      space.add({{{"a.h", line, kind, orders[random.below(orders.size())], true}}});
    }
    std::vector<Demand> demands(random.below(7), space.raises_from(space.with()));
    for (Demand& demand : demands)
      std::erase_if(demand, [&](Raise) { return random.below(5) < 3; });

    const std::optional<Orders> found = space.least(demands);
    ASSERT_EQ(found ? space.cost(*found) : INT_MAX, least_cost(space, demands, {})) << seed;
    ASSERT_TRUE(!found || meets(*found, demands)) << seed;
    impossible += found ? 0 : 1;
  }
  EXPECT_GT(impossible, 50);
  EXPECT_LT(impossible, 500);
}

TEST(Orders, AFailureOrderTakesItsSuccessOrderAlong) {
  OrderSpace space;
  space.add({{{"a.h", 1, AccessKind::kCompareExchange, kRelaxed, true},
              {"a.h", 1, AccessKind::kFailedCompareExchange, kRelaxed, true},
              {"a.h", 2, AccessKind::kCompareExchange, kRelaxed, true}}});
  Orders orders = space.with();
  space.raise(orders, {1, kAcquire});
  EXPECT_EQ(orders, (Orders{kAcquire, kAcquire, kRelaxed}));
}

}  // namespace
}  // namespace linsift::checker
