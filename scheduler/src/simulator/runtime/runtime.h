// The parts of the execution in progress. Hooks have no argument to find them by, so they are
// global; only one simulated thread runs at a time, so they need no lock. Hooks use sim.h alone.
#pragma once

#include <cstdint>
#include <string_view>

#include "execution/engine.h"
#include "platform/linking.h"
#include "runtime/check.h"
#include "runtime/choices.h"
#include "runtime/clock.h"
#include "runtime/frames.h"
#include "runtime/loops.h"
#include "runtime/memory.h"
#include "runtime/ordering.h"
#include "runtime/scheduler.h"
#include "runtime/sites.h"
#include "runtime/stalls.h"
#include "runtime/thread.h"
#include "runtime/tracer.h"
#include "runtime/watcher.h"

namespace linsift::scheduler {

// What may be read at any time, even before constructors have run.
struct Mode {
  bool simulating = false;  // The code under test is running on a simulated thread.
  bool taken_over = false;  // This process has begun to simulate, and so runs no real threads.
  bool sanitized = false;   // The real ThreadSanitizer is linked.
  bool starting = false;    // The fibers are being set up.
  Thread* me = nullptr;     // Null outside a run.
};

// Which hooks cannot be dealt with inline. It follows from the build and the settings.
struct SlowHooks {
  bool all_plain = false;     // For the trace or the race detector.
  bool shared_plain = false;  // For switch points or a tracing strategy.
  bool writes = false;        // For a ThreadObserver.
  bool calls = false;
};

struct Runtime {
  Workload* workload = nullptr;
  const Settings* settings = nullptr;
  SlowHooks slow;
  Execution execution;
  std::uint32_t plain_accesses = 0;

  Choices choices;
  Loops loops;
  Stalls stalls;
  VirtualClock clock;
  Tracer tracer;
  Memory memory;
  Ordering ordering;
  Sites sites;
  EnteredFunctions entered;
  Watcher watcher;
  StackFrames frames;
  Scheduler threads;
};

// Declared hidden so that they are reached with no indirection.
[[gnu::visibility("hidden")]] extern constinit Mode mode;
[[gnu::visibility("hidden")]] extern Runtime rt;

inline Thread& me() { return *mode.me; }

// Ends the run from a simulated thread, abandoning all of them where they are.
[[noreturn]] void end_run(End end, std::string_view message);

}  // namespace linsift::scheduler
