// Reads the machine code under test for its atomic operations, whether or not they run.
//
// As with describe(), it must run unsimulated, and on one thread at a time.
#pragma once

#include <vector>

#include "execution/engine.h"

namespace linsift::scheduler {

// Every atomic operation and fence that was compiled into the user's code, by file and line.
// None is marked as reached. A compare-exchange is one site, with its success order.
std::vector<AtomicSite> static_atomic_sites();

}  // namespace linsift::scheduler
