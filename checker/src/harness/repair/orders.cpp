#include "repair/orders.h"

#include <algorithm>
#include <array>
#include <tuple>

namespace linsift::checker {
namespace {

using scheduler::AccessKind;
using scheduler::MemoryOrder;
using scheduler::Mutation;

bool same_site(const Mutation& a, const Mutation& b) {
  return std::tie(a.line, a.kind, a.from, a.file) == std::tie(b.line, b.kind, b.from, b.file);
}

// A weighted hitting set, by branch and bound on the narrowest demand that is not met.
class LeastOrders {
 public:
  LeastOrders(const OrderSpace& space, std::span<const Demand> demands)
      : space_(space), demands_(demands) {
    extend(space.with());
  }

  std::optional<Orders> best;

 private:
  static constexpr int kMostTries = 200'000;

  void extend(const Orders& orders) {
    if (best && (++tries_ > kMostTries || space_.cost(orders) >= space_.cost(*best))) return;
    const auto is_met = [&](Raise raise) { return covers(orders[raise.site], raise.order); };
    const Demand* open = nullptr;
    for (const Demand& demand : demands_) {
      if (open != nullptr && demand.size() >= open->size()) continue;
      if (std::ranges::none_of(demand, is_met)) open = &demand;
    }
    if (open == nullptr) {
      best = orders;
      return;
    }
    for (const Raise raise : *open) {
      Orders raised = orders;
      space_.raise(raised, raise);
      extend(raised);
    }
  }

  const OrderSpace& space_;
  std::span<const Demand> demands_;
  int tries_ = 0;
};

}  // namespace

bool covers(MemoryOrder order, MemoryOrder other) {
  if (other == MemoryOrder::kSeqCst) return order == other;
  return (acquires(order) || !acquires(other)) && (releases(order) || !releases(other));
}

void OrderSpace::add(std::span<const scheduler::AtomicSite> found) {
  for (const scheduler::AtomicSite& each : found) {
    if (!each.reached || !each.order) continue;
    const Mutation site{each.file, each.line, each.kind, *each.order, *each.order};
    if (std::ranges::count(sites, site) == 0) sites.push_back(site);
  }
}

Orders OrderSpace::with(std::span<const Mutation> changes) const {
  Orders orders;
  for (const Mutation& site : sites) {
    const auto change =
        std::ranges::find_if(changes, [&](const Mutation& each) { return same_site(site, each); });
    orders.push_back(change != changes.end() ? change->to : site.from);
  }
  return orders;
}

std::vector<Mutation> OrderSpace::changes(const Orders& orders) const {
  std::vector<Mutation> changed;
  for (std::size_t i = 0; i < orders.size(); ++i) {
    if (orders[i] != sites[i].from) changed.emplace_back(sites[i]).to = orders[i];
  }
  std::ranges::sort(changed, {}, [](const Mutation& each) {
    return std::tie(each.file, each.line, each.kind, each.from);
  });
  return changed;
}

void OrderSpace::raise(Orders& orders, Raise what) const {
  MemoryOrder& order = orders[what.site];
  if (covers(order, what.order)) return;
  order = covers(what.order, order) ? what.order : MemoryOrder::kAcqRel;
  const Mutation& site = sites[what.site];
  if (site.kind != AccessKind::kFailedCompareExchange) return;
  for (std::uint32_t i = 0; i < sites.size(); ++i) {
    const Mutation& other = sites[i];
    if (other.kind == AccessKind::kCompareExchange && orders[i] < order &&
        other.line == site.line && other.file == site.file) {
      raise(orders, {i, order});
    }
  }
}

std::vector<Raise> OrderSpace::raises_from(const Orders& orders) const {
  std::vector<Raise> raises;
  for (const MemoryOrder order :
       {MemoryOrder::kAcquire, MemoryOrder::kRelease, MemoryOrder::kSeqCst}) {
    for (std::uint32_t i = 0; i < sites.size(); ++i) {
      const bool fits = order == MemoryOrder::kAcquire   ? sites[i].kind != AccessKind::kStore
                        : order == MemoryOrder::kRelease ? !only_reads(sites[i].kind)
                                                         : true;
      if (fits && !covers(orders[i], order)) raises.push_back({i, order});
    }
  }
  return raises;
}

int OrderSpace::cost(const Orders& orders) const {
  constexpr int kOfAChange = 8;
  constexpr std::array kOfAnOrder = {0, 1, 1, 1, 2, 4};  // By MemoryOrder.
  const auto of = [&](MemoryOrder order) { return kOfAnOrder[static_cast<std::size_t>(order)]; };
  int sum = 0;
  for (std::size_t i = 0; i < sites.size(); ++i) {
    if (orders[i] != sites[i].from) sum += kOfAChange + of(orders[i]) - of(sites[i].from);
  }
  return sum;
}

std::optional<Orders> OrderSpace::least(std::span<const Demand> demands) const {
  return LeastOrders(*this, demands).best;
}

}  // namespace linsift::checker
