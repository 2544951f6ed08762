// Part: the operations of a history that are searched together: all of them, or those of one key.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "linsift/history.h"
#include "models/specification.h"

namespace linsift::checker {

// It borrows everything. A "position" is an index into `members`.
struct Part {
  const Operation& operator[](std::size_t position) const {
    return history.operations[members[position]];
  }
  std::size_t size() const { return members.size(); }
  std::span<const Value> args(std::size_t position) const {
    return (*this)[position].args.span().subspan(keys);
  }

  // An operation as `machine`, one of this specification's, sees it.
  Call bind(Machine& machine, std::size_t position) const {
    const Operation& operation = (*this)[position];
    const std::uint16_t code = codes[members[position]];
    Call call =
        machine.bind(code, specification.signatures()[code], args(position), operation.thread);
    if (operation.pending) return call;
    call.result = machine.words().encode(operation.result);
    call.may_fail = operation.may_fail && call.is_failure(call.result);
    if (operation.unchecked) call.result = kAny;
    return call;
  }

  const Specification& specification;
  const Value& init;
  const History& history;                  // If it has edges, the part is all of it.
  std::span<const std::uint16_t> codes;    // For each operation of the history.
  std::span<const std::uint32_t> members;  // Indices into the history, ascending.
  std::size_t keys = 0;                    // Leading arguments that the specification does not see.
};

// Finds the orders within a part that its times leave out.
class ExtraOrder {
 public:
  // Ties on one thread, and the history's edges. False if a thread overlaps itself.
  bool find(const Part& part);

  // Between positions.
  std::span<const History::Edge> edges() const { return edges_; }

 private:
  // Visits the positions in the order given, which must be each thread's own to succeed.
  template <class Order>
  bool follow_threads(const Part& part, Order position_at);

  std::vector<History::Edge> edges_;
  std::vector<std::uint32_t> order_;
  absl::flat_hash_map<std::int32_t, std::uint32_t> latest_of_large_thread_;
};

}  // namespace linsift::checker
