// Finds tied stamps on one thread.
#include "search/part.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "values/precedence.h"

namespace linsift::checker {

template <class Order>
bool ExtraOrder::follow_threads(const Part& part, Order position_at) {
  edges_.clear();
  if (!latest_of_large_thread_.empty()) latest_of_large_thread_.clear();
  std::array<std::uint32_t, 16> latest_of_thread = {};  // A position plus 1, or 0.
  for (std::size_t i = 0; i < part.size(); ++i) {
    const std::uint32_t position = position_at(i);
    const Operation& operation = part[position];
    std::uint32_t& latest = static_cast<std::size_t>(operation.thread) < latest_of_thread.size()
                                ? latest_of_thread[operation.thread]
                                : latest_of_large_thread_[operation.thread];
    if (latest != 0) {
      const Operation& earlier = part[latest - 1];
      if (earlier.pending || earlier.ret > operation.call) return false;
      if (earlier.ret == operation.call) edges_.push_back({latest - 1, position});
    }
    latest = position + 1;
  }
  return true;
}

bool ExtraOrder::find(const Part& part) {
  if (!follow_threads(part, [](std::size_t i) { return static_cast<std::uint32_t>(i); })) {
    order_.resize(part.size());
    std::iota(order_.begin(), order_.end(), 0);
    std::ranges::sort(order_, [&](std::uint32_t a, std::uint32_t b) {
      return histories::earlier_on_thread(part.history, part.members[a], part.members[b]);
    });
    if (!follow_threads(part, [&](std::size_t i) { return order_[i]; })) return false;
  }
  edges_.insert(edges_.end(), part.history.edges.begin(), part.history.edges.end());
  return true;
}

}  // namespace linsift::checker
