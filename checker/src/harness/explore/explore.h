// Runs a test on simulated threads: regressions, then a search, then shrinking; or one replay.
//
// Every function here needs scheduler::engine(). The calling process never
// runs it, except under Options::break_at. An error is bad usage or bad input, and safe to print.
#pragma once

#include <vector>

#include "absl/status/statusor.h"
#include "execution/engine.h"
#include "linsift/options.h"
#include "results/findings.h"
#include "scenario/definition.h"

namespace linsift::checker {

// For --mode explore and exhaustive, and for --replay, whose file must be of this test.
absl::StatusOr<Findings> explore(const Definition& definition, const Options& options);

struct Survey {
  Findings findings;
  std::vector<scheduler::AtomicSite> sites;  // If it passed. By file, line, kind and order.
};

// explore(), which also notes the atomic operations of the user's source and which were reached.
absl::StatusOr<Survey> survey(const Definition& definition, const Options& options);

// explore() with other memory orders, no regressions and little shrinking. A failure's schedule
// holds the changes, and so replays.
absl::StatusOr<Findings> explore_mutant(const Definition& definition, const Options& options,
                                        std::vector<scheduler::Mutation> mutations,
                                        std::optional<scheduler::AddedFence> fence = {});

}  // namespace linsift::checker
