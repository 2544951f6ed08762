// CallOrders: asks of one execution whether every real-time order that agrees with it is legal.
//
// If calls and returns do not conflict, the equivalents of an execution give the same results, but
// differ in which operations returned before which were called. A legal order of the operations
// serves all of them but those in which some operation returns before one that it puts earlier is
// called. So each such pair is a case to look at in turn, until no case is left or one has no legal
// order (after Golovin, Kokologiannakis and Vafeiadis, "Relinche").
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "exhaustive/exhaustive.h"
#include "exhaustive/steps.h"

namespace linsift::scheduler {

class CallOrders {
 public:
  // Nothing if all are legal. Otherwise, pairs that the steps leave in either order, and whose
  // order matters. `results` is a digest of what the operations answered.
  std::vector<Precedence> find_illegal(const Steps& steps, const StepClocks& clocks,
                                       std::span<const OperationSpan> stamps, std::uint64_t results,
                                       Linearizer linearize);

 private:
  // Nodes are the steps that hold a call or a return, numbered in the order in which they ran.
  // By node: those that come before it, and itself.
  using Order = std::array<std::uint64_t, 2 * kMostUnorderedCalls>;
  struct Stamp {
    std::uint32_t real = 0;
    int operation = 0;
    bool returns = false;
    int node = 0;
  };

  void put_before(Order& order, int first, int second) const;
  void stamp_along(const Order& order);
  bool has_illegal(Order order, Linearizer linearize);

  int nodes_ = 0;
  std::vector<Stamp> events_;  // In the order in which they ran.
  std::array<int, kMostUnorderedCalls> call_node_{};
  std::array<int, kMostUnorderedCalls> return_node_{};
  std::vector<OperationSpan> stamps_;
  std::vector<Precedence> assumed_;
  absl::flat_hash_set<std::uint64_t> legal_;  // Digests of results and orders.
};

}  // namespace linsift::scheduler
