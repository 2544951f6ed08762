// One simulated thread.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include "execution/access.h"
#include "execution/raw_trace.h"
#include "runtime/spin_detector.h"

namespace linsift::scheduler {

// Nanoseconds of virtual time. All clocks show the same.
using Time = std::int64_t;
inline constexpr Time kNever = std::numeric_limits<Time>::max();

// ThreadSanitizer does not check the bounds of its own record of calls.
inline constexpr std::uint32_t kMostSanitizedDepth = 20000;

// The instrumented functions that a thread is in. Only the innermost ones are kept.
class CallChain {
 public:
  void reset() {
    depth_ = 0;
    frames_[0].hash = 0;
  }
  void enter(std::uintptr_t caller) {
    const std::uint64_t outer = hash();
    frames_[++depth_ % kKept] = {caller, (outer + caller) * 33};
  }
  void leave() { depth_ -= depth_ > 0 ? 1 : 0; }

  std::uint32_t depth() const { return depth_; }
  std::uintptr_t caller() const { return frames_[depth_ % kKept].caller; }
  // Tells apart the uses of one function, such as an atomic's load() that was not inlined.
  std::uint64_t hash() const { return frames_[depth_ % kKept].hash; }

  CallStack stack(std::uintptr_t site) const {
    CallStack stack;
    if (site != 0) stack.push_back(site);
    for (std::uint32_t i = 0; i < std::min(depth_, kShown); ++i) {
      stack.push_back(frames_[(depth_ - i) % kKept].caller);
    }
    return stack;
  }

 private:
  static constexpr std::uint32_t kKept = 256;
  static constexpr std::uint32_t kShown = 40;

  struct Call {
    std::uintptr_t caller = 0;
    std::uint64_t hash = 0;
  };

  std::uint32_t depth_ = 0;
  std::array<Call, kKept> frames_{};
};

// A plain write whose hook has run. The code does the write itself, before its next hook.
struct UnsettledWrite {
  static constexpr std::uint32_t kMostTorn = 256;

  std::uintptr_t address = 0;
  std::uint32_t size = 0;  // 0 if there is none.
  std::uintptr_t site = 0;
  int event = -1;      // Its index in the trace, which is still to get the value.
  bool tears = false;  // Other threads get to see it half done; `before` is what was there.
  std::array<std::byte, kMostTorn> before{};
};

struct Blocked {
  Access on;
  Time deadline = kNever;
  std::uint32_t ticket = 0;  // Lower has waited longer.
  int holder = -1;
  bool timed_out = false;
};

struct Cleanup {
  void (*function)(void*) = nullptr;
  void* argument = nullptr;
};

// What each life of a thread starts from.
struct ThreadState {
  // It has been chosen to run and has made no switching access since, so its next needs no switch.
  bool chosen = true;
  bool stack_shared = false;  // Other threads may know of its stack or thread-local storage.
  bool may_block = false;
  bool preempted_another = false;  // Since its last event in the trace.
  bool weak_exchange = false;      // Its next compare-exchange is a weak one.
  bool failed_spuriously = false;  // Its last one did, in code compiled by clang.
  // It has been found spinning and has made no progress since, so its writes wake no other spinner.
  bool tired = false;
  bool persists = false;  // While it repeats itself, no other thread gets a turn.
  int operation = -1;
  std::uintptr_t site = 0;  // The return address of the hook that it is in, or was in last.
  std::uint32_t publications = 0;
  std::uint32_t plain_reads = 0;  // Of shared memory, since its last atomic or blocking access.
  std::uint32_t tries = 0;        // While it spins.
  const void* locked_pointer = nullptr;  // The shared_ptr that it is using atomically.
  Access spins_on;
  Blocked blocked;
  int last_event = -1;              // In the trace.
  void* (*start)(void*) = nullptr;  // Null for the workload's own threads.
  void* value = nullptr;            // The argument of `start`, then its result.
};

struct Thread : ThreadState {
  int id = 0;
  ThreadSet bit = 0;
  std::uintptr_t slot = 0;
  UnsettledWrite write;
  std::vector<Cleanup> cleanups;                      // Destructors of thread-local variables.
  std::vector<std::pair<unsigned, void*>> specifics;  // By pthread key.
  // While a trace is being recorded: where it last blocked or spun, and where it last threw.
  CallStack waits_at;
  CallStack thrown_at;
  CallChain calls;
  SpinDetector spin;
};

}  // namespace linsift::scheduler
