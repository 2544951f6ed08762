// How simulated threads begin and end, as the engine needs it. Hooks have their part in sim.h.
#pragma once

#include "execution/engine.h"

namespace linsift::scheduler {

// The body of every fiber: one thread, from its first step to its last.
void live();

// From the host, before and after each run.
void start_first_thread(Workload& workload, Start start);
void collect_threads();

}  // namespace linsift::scheduler
