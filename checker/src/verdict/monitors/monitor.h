// Monitors: verdicts in log-linear time, for the built-in containers and histories that allow one.
//
// A monitor never guesses. Whatever lies outside its preconditions (docs/checking.md lists them) is
// "not applicable", and is left to the search. That includes malformed operations, so the caller
// need not validate first, and the monitors report no errors.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "linsift/history.h"
#include "linsift/value.h"

namespace linsift::checker {

// All are unbounded.
enum class Container : std::uint8_t {
  kQueue,
  kStack,
  kSmallestFirst,
  kLargestFirst,
  kSet,
  kRegister,
  kCounter,
  kGrowOnlySet,
};

// What an operation's name means to its model, aliases resolved.
enum class Method : std::uint8_t {
  kOther,
  kPush,
  kPop,
  kPeek,
  kSize,
  kEmpty,
  kInsert,
  kErase,
  kContains,
  kRead,  // Also a counter's get.
  kWrite,
  kCas,
  kAdd,
};

struct MonitorQuery {
  Container container = Container::kQueue;
  // One for each of History::names.
  std::span<const Method> methods;
  // The first state: null, or a register's value, a counter's number, or a list of the items in
  // the order in which they were put in.
  Value initial;
  // Indices into History::operations, ascending. Absent for all of them.
  std::optional<std::span<const std::uint32_t>> subset;
  bool wants_witness = false;
  // A monitor that would pass either of these is not applicable.
  std::optional<std::chrono::steady_clock::time_point> deadline = {};
  std::size_t max_memory = SIZE_MAX;
};

struct MonitorAnswer {
  enum class Verdict : std::uint8_t { kLinearizable, kNotLinearizable, kNotApplicable };

  Verdict verdict = Verdict::kNotApplicable;
  // If linearizable and asked for: indices into History::operations in a legal order. It has every
  // completed operation, and the pending ones that take effect.
  std::vector<std::uint32_t> witness;
  // If not linearizable: ascending indices of the operations at fault, usually a handful. For a
  // collection or a set they are all the operations on some values, with at most one empty result,
  // and are illegal by themselves. They need not be minimal, nor the earliest fault. Empty if the
  // monitor cannot name any.
  std::vector<std::uint32_t> culprits;
};

// Deals with edges (not applicable), tied stamps on one thread, and every flag of an Operation.
MonitorAnswer run_monitor(const History& history, const MonitorQuery& query);

}  // namespace linsift::checker
