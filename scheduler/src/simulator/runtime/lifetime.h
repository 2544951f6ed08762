// How simulated threads begin and end.
#pragma once

#include "runtime/runtime.h"

namespace linsift::scheduler {

// The body of every fiber: one thread, from its first step to its last.
void live();

// From the host, before and after each run.
void start_first_thread();
void collect_threads();

// The rest is for a simulated thread, inside an InHook.
Thread& spawn(void* (*start)(void*), void* argument);
void join(Thread& thread);

// The destructor of each pthread key. Keys made during a run are numbered from kFirstSimulatedKey,
// and forgotten with it.
inline constexpr unsigned kFirstSimulatedKey = 1024;
inline constinit std::array<void (*)(void*), 2 * kFirstSimulatedKey> key_destructors{};

}  // namespace linsift::scheduler
