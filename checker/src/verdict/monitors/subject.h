// What every monitor is given, and the answers that it gives.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "linsift/history.h"
#include "linsift/value.h"
#include "monitors/monitor.h"

namespace linsift::checker::monitors {

// A place in a Subject, or in a table made from one. Inside this folder a MonitorAnswer holds
// these too, in any order, and its witness leaves out idle operations: run_monitor mends both.
using Index = std::uint32_t;
inline constexpr Index kNone = UINT32_MAX;

// The operations that a query names, numbered from 0.
class Subject {
 public:
  Subject(const History& history, const MonitorQuery& query)
      : query_(query),
        operations_(history.operations.data()),
        subset_(query.subset ? query.subset->data() : nullptr),
        size_(static_cast<Index>(query.subset ? query.subset->size() : history.operations.size())) {
  }

  Index size() const { return size_; }
  std::uint32_t index_in_history(Index at) const { return subset_ != nullptr ? subset_[at] : at; }
  const Operation& operator[](Index at) const { return operations_[index_in_history(at)]; }
  // For a pass over all operations, which outruns the processor's own prefetching.
  [[gnu::always_inline]] void prefetch_after(Index at) const {
    constexpr Index kAhead = 96;
    if (at + kAhead < size_) __builtin_prefetch(&(*this)[at + kAhead]);
  }
  const MonitorQuery& query() const { return query_; }

  Method method(const Operation& operation) const {
    return operation.name < query_.methods.size() ? query_.methods[operation.name] : Method::kOther;
  }

  // Whether the container has this operation, with this many arguments, and it is not blocked.
  bool is_understood(const Operation& operation) const;

  // Whether the operation is legal in every state and changes none, so that it can be left out.
  bool is_idle(const Operation& operation) const {
    return (operation.pending || operation.unchecked || operation.may_fail) &&
           is_excused(operation);
  }

 private:
  bool is_excused(const Operation& operation) const;

  const MonitorQuery& query_;
  const Operation* operations_;
  const std::uint32_t* subset_;
  Index size_;
};

// Whether a push or a write says that it went ahead.
inline bool is_done(const Operation& operation) {
  return operation.pending || operation.unchecked || operation.result.is_null() ||
         operation.result == Value(true);
}

// Whether a query's `initial` stands for a collection or a set with nothing in it.
inline bool holds_nothing(const Value& initial) {
  return initial.is_null() || (initial.kind() == Value::Kind::kList && initial.as_list().empty());
}

inline MonitorAnswer accept(std::vector<Index> witness) {
  return {MonitorAnswer::Verdict::kLinearizable, std::move(witness), {}};
}
inline MonitorAnswer reject(std::vector<Index> culprits) {
  return {MonitorAnswer::Verdict::kNotLinearizable, {}, std::move(culprits)};
}
inline MonitorAnswer not_applicable() { return {}; }

}  // namespace linsift::checker::monitors
