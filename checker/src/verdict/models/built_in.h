// The makers of the built-in specifications, for the catalog. An `init` is taken as valid.
#pragma once

#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "linsift/value.h"
#include "models/specification.h"

namespace linsift::checker {

using SpecificationPtr = std::shared_ptr<const Specification>;

// What a collection's operation does. A queue's pop is kPopFront, and a stack's kPopBack.
enum class CollectionOp : std::uint8_t {
  kPushBack,
  kPushFront,
  kPopBack,
  kPopFront,
  kPeekBack,
  kPeekFront,
  kSize,
  kEmpty,
};
constexpr bool is_push(CollectionOp access) { return access <= CollectionOp::kPushFront; }
constexpr bool is_pop(CollectionOp access) {
  return access == CollectionOp::kPopBack || access == CollectionOp::kPopFront;
}
constexpr bool is_peek(CollectionOp access) {
  return access == CollectionOp::kPeekBack || access == CollectionOp::kPeekFront;
}

constexpr bool is_deque(Family family) {
  return family == Family::kDeque || family == Family::kWorkStealingDeque;
}

// By operation code. Empty if the family is not a queue, stack, deque, priority queue or bag.
std::span<const CollectionOp> operations_of(Family family);
SpecificationPtr make_collection(Identity identity, Value init);

SpecificationPtr make_register(Value init);
SpecificationPtr make_counter(Value init);
SpecificationPtr make_grow_only_set(Value init);
SpecificationPtr make_mutex(Value init);
SpecificationPtr make_multi_register(Value init);
SpecificationPtr make_semaphore(Value init);
SpecificationPtr make_rw_lock();
SpecificationPtr make_channel(Identity identity, Value init);
bool is_permit_count(const Value& value);

// One key of a set (its init is a bool), of a map (a list of its value, or null) and of a kv.
SpecificationPtr make_member();
SpecificationPtr make_entry();
SpecificationPtr make_text();

// A `cell` for each key. `inits` are sorted by key; other keys start at the cell's own init.
// A set or a map also gets size, empty and clear.
SpecificationPtr make_keyed(SpecificationPtr cell, Identity identity, Value init,
                            std::vector<std::pair<Value, Value>> inits);

// A specification whose machines are Ms, made from it if they care to be.
template <class M>
class SpecificationOf : public Specification {
 public:
  using Specification::Specification;
  std::unique_ptr<Machine> machine() const override {
    if constexpr (std::is_constructible_v<M, Identity>) {
      return std::make_unique<M>(identity());
    } else {
      return std::make_unique<M>();
    }
  }
};

}  // namespace linsift::checker
