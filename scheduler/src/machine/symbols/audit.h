// Reads the machine code under test, for what the hooks cannot report.
//
// As with describe(), these functions must run unsimulated, and one at a time.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "execution/engine.h"

namespace linsift::scheduler {

// `entered` has an address inside each instrumented function that ran. Those functions are read,
// and the functions with no entry hook that they call directly.
Audit audit_functions(std::span<const std::uintptr_t> entered);

// Every atomic operation and fence that was compiled into the user's code, by file and line.
// None is marked as reached. A compare-exchange is one site, with its success order.
std::vector<AtomicSite> static_atomic_sites();

}  // namespace linsift::scheduler
