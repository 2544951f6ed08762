// Finds the first return at which a history is illegal.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "decide/checker.h"
#include "decide/slice.h"
#include "explain/probe.h"
#include "linsift/any_model.h"
#include "search/budget.h"

namespace linsift::checker {

struct Fault {
  // Illegal: the part at fault, with no keys if one key is enough, and less its distant past.
  Slice slice;
  // Absent if the fault is a deadlock, or was not found in time. Otherwise the slice is illegal by
  // then, and the history legal before, if `is_first`.
  std::optional<std::int64_t> time = {};
  bool is_first = false;
  bool deadlock = false;
  // A legal order of the history before that time, or of all of it in a deadlock.
  std::vector<std::uint32_t> witness = {};
};

// `whole` is a history that `model` rejects, with `suspects`.
Fault locate(const AnyModel& model, const Slice& whole, std::vector<std::uint32_t> suspects,
             const Budget& budget);

// The first return by which `slice` is known to be illegal, galloping out from `guess`.
std::optional<std::int64_t> first_illegal(const Slice& slice, std::int64_t guess, Probe& probe);

// Decides a slice of a whole history, keys and all, with what is left of `budget`. Indices in the
// decision are the slice's sources.
Decision decide_slice(const AnyModel& model, const Slice& slice, const Budget& budget);

}  // namespace linsift::checker
