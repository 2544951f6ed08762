// The public names of the built-in models.
#include "linsift/models.h"

#include <stdexcept>

#include "models/catalog.h"

namespace linsift::models {
namespace {

using checker::Family;

AnyModel plain(Family family, const Value& init = {}) { return *checker::built_in({family}, init); }

AnyModel bounded(Family family, std::size_t bound) {
  if (bound == 0) throw std::invalid_argument("a model's capacity or k must be at least 1");
  return *checker::built_in({family, bound});
}

}  // namespace

AnyModel queue() { return plain(Family::kQueue); }
AnyModel queue(std::size_t capacity) { return bounded(Family::kQueue, capacity); }
AnyModel bag() { return plain(Family::kBag); }
AnyModel per_producer_queue() { return plain(Family::kPerProducerQueue); }
AnyModel k_queue(std::size_t k) { return bounded(Family::kKQueue, k); }
AnyModel stack() { return plain(Family::kStack); }
AnyModel stack(std::size_t capacity) { return bounded(Family::kStack, capacity); }
AnyModel deque() { return plain(Family::kDeque); }
AnyModel work_stealing_deque() { return plain(Family::kWorkStealingDeque); }
AnyModel priority_queue(Order order) {
  return plain(order == Order::kLargestFirst ? Family::kLargestFirst : Family::kSmallestFirst);
}
AnyModel set() { return plain(Family::kSet); }
AnyModel map() { return plain(Family::kMap); }
AnyModel reg(const Value& initial) { return plain(Family::kRegister, initial); }
AnyModel counter(std::int64_t initial) {
  return plain(Family::kCounter, initial == 0 ? Value() : Value(initial));
}
AnyModel mutex() { return plain(Family::kMutex); }
AnyModel semaphore(std::uint32_t permits) {
  return plain(Family::kSemaphore, permits == 0 ? Value() : Value(permits));
}
AnyModel rw_lock() { return plain(Family::kRwLock); }
AnyModel channel() { return plain(Family::kChannel); }
AnyModel channel(std::size_t capacity) { return bounded(Family::kChannel, capacity); }
AnyModel kv() { return plain(Family::kKv); }
AnyModel multi_register() { return plain(Family::kMultiRegister); }

}  // namespace linsift::models
