// Says which memory orders cure a failure that simulated threads have found.
#pragma once

#include <optional>

#include "absl/status/statusor.h"
#include "linsift/options.h"
#include "results/failure.h"
#include "scenario/definition.h"

namespace linsift::checker {

// The least that cure the failure's own scenario, by a brief search. Nothing unless it is a race,
// or has a stale read or an early store.
std::optional<OrderAdvice> cure_of(const Definition& definition, const Options& options,
                                   const Failure& failure);

// --repair: the least with which the whole test passes under `options`, and a patch.
absl::StatusOr<OrderAdvice> repair(const Definition& definition, const Options& options,
                                   const Failure& failure);

// Saves the advice's changes under Options::out, as TEST-PURPOSE-HASH.patch.
void save_patch(const Definition& definition, const Options& options, const char* purpose,
                OrderAdvice& advice);

}  // namespace linsift::checker
