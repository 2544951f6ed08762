// The state of the execution in progress. Hooks have no argument to find it by, so it is global;
// only one simulated thread runs at a time, so it needs no lock.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "execution/engine.h"
#include "heap/arena.h"
#include "heap/rewind.h"
#include "linsift/random.h"
#include "platform/linking.h"
#include "platform/modules.h"
#include "races/release_tokens.h"
#include "runtime/sites.h"
#include "runtime/thread.h"
#include "weak/weak_memory.h"

namespace linsift::scheduler {

// What hooks may read at any time, even before constructors have run.
struct Mode {
  bool simulating = false;  // The code under test is running on a simulated thread.
  bool taken_over = false;  // This process has begun to simulate, and so runs no real threads.
  bool sanitized = false;   // The real ThreadSanitizer is linked.
  bool starting = false;    // The fibers are being set up.
  Thread* me = nullptr;     // Null outside a run.
};

struct RunState {
  static constexpr Time kFirstTime = 1'000'000'000'000'000'000;

  ThreadSet started = 0;
  ThreadSet finished = 0;
  ThreadSet runnable = 0;   // Started, not finished and not blocked.
  ThreadSet spinning = 0;   // These run only when no other can.
  ThreadSet repeating = 0;  // Their last sighting was no progress.
  int next_thread = 0;
  std::uint32_t events = 0;
  std::uint32_t stamp = 0;
  std::uint32_t tickets = 0;
  std::uint32_t progress = 0;    // Sightings that were new.
  std::uint32_t plain_work = 0;  // Plain accesses.
  std::uint32_t streak = 0;      // Steps that the running thread has taken while others could.
  std::uint32_t forced = 0;      // Steps in a row that only spinning threads could take.
  int forced_thread = 0;
  std::uint32_t spurious_spent = 0;
  std::uint32_t timeouts_spent = 0;
  std::uint32_t keys = 0;  // pthread keys made.
  std::uint32_t clock_reads = 0;
  Time now = kFirstTime;
  Random rand{1};  // Behind rand() and its kin.
};

struct Runtime : RunState {
  // From Settings and RunOptions.
  bool plain_switches = false;
  bool weak = false;
  bool non_blocking = false;
  bool strategy_traces = false;
  bool recording = false;
  bool watched = false;       // One of the last two.
  bool visits_sites = false;  // Memory orders are being listed or mutated.
  // More is wanted of an atomic operation than its effect on memory.
  bool elaborate = false;
  bool elaborate_plain = false;  // Every plain access must be told to someone.
  // Order between threads is being tracked, and an uninstrumented library may add to it.
  bool minds_libraries = false;
  bool elaborate_calls = false;  // For that, or for ThreadSanitizer.
  std::uint32_t break_at = 0;
  const Settings* settings = nullptr;
  Strategy* strategy = nullptr;
  Workload* workload = nullptr;
  int columns = 0;

  Execution execution;
  Arena arena;
  std::array<Access, kMaxThreads> pending;
  Modules modules;
  Range constants;  // The executable's.
  Rewind rewind;
  RawTrace trace;
  Sites sites;
  EnteredFunctions entered;
  WeakMemory memory;
  ReleaseTokens tokens;
  std::array<Thread, kMaxThreads> threads;
};

// Declared hidden so that they are reached with no indirection.
[[gnu::visibility("hidden")]] extern constinit Mode mode;
[[gnu::visibility("hidden")]] extern Runtime rt;

inline Thread& me() { return *mode.me; }

// Spans a hook's work for a simulated thread. Whatever that work calls, hooks included, is real.
class InHook {
 public:
  explicit InHook(std::uintptr_t site) {
    mode.simulating = false;
    me().site = site;
    asm volatile("" : : : "memory");  // The compiler takes malloc and memcpy not to read `mode`.
  }
  InHook(const InHook&) = delete;
  InHook& operator=(const InHook&) = delete;
  ~InHook() {
    asm volatile("" : : : "memory");
    mode.simulating = true;
  }
};

// Spans a call from a hook back into the code under test.
class InUserCode {
 public:
  InUserCode() { mode.simulating = true; }
  InUserCode(const InUserCode&) = delete;
  InUserCode& operator=(const InUserCode&) = delete;
  ~InUserCode() { mode.simulating = false; }
};

// Whether a call on this object is simulated. The runtime libraries' own locks and guards are not:
// no switch happens while they are held, and what they protect is never rewound.
inline bool simulates(const volatile void* object) {
  const std::uintptr_t address = address_of(object);
  return mode.simulating && (machine::is_fixed(address) || !rt.modules.is_system(address));
}

// Ends the run from a simulated thread, abandoning all of them where they are.
[[noreturn]] void end_run(End end, std::string_view message);

}  // namespace linsift::scheduler
