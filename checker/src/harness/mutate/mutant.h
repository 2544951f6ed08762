// Which weakenings --mutate tries.
#pragma once

#include <vector>

#include "results/mutant.h"

namespace linsift::checker {

// The orders that are one step weaker, and that an access of this kind can have.
std::vector<scheduler::MemoryOrder> weakenings(scheduler::AccessKind kind,
                                               scheduler::MemoryOrder order);

// In the order of the sites, none of them run yet. A site that is already relaxed has none, nor has
// an installed header that the test never ran, such as a test framework's.
std::vector<Mutant> plan_mutants(const std::vector<scheduler::AtomicSite>& sites);

}  // namespace linsift::checker
