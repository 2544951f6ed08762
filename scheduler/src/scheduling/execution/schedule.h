// Schedule: all that fixes one execution of a scenario. Replay, shrinking and the saved file use
// it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "execution/access.h"
#include "execution/trace.h"

namespace linsift::scheduler {

// But for kThread, alternative 0 is the ordinary one, and so what shrinking moves towards.
enum class ChoiceKind : std::uint8_t {
  kThread,     // The value is the thread that runs next.
  kWaiter,     // Which waiter a notification wakes, oldest first.
  kSpurious,   // 1: a weak compare-exchange fails, or a wait ends, for no reason.
  kTimeout,    // 1: a short timed wait runs out although other threads could still go on.
  kRead,       // Which store a load reads, newest first.
  kPlace,      // Where a store lands in the modification order, last first.
  kReuse,      // Which freed block an allocation takes; 0 is none.
  kLoop,       // A LoopChoice.
  kProcessor,  // Which of two a thread finds itself on.
};
inline constexpr int kChoiceKinds = static_cast<int>(ChoiceKind::kProcessor) + 1;

// What a thread does once it is in a loop that sees nothing new. That may be a wait for another
// thread, or end by itself. If a loop outlasts what was chosen, its thread is held after all.
enum class LoopChoice : std::uint8_t {
  kHold,        // It waits until its memory changes, or no other thread can go on.
  kStep,        // It goes on for up to kShortLoop turns, with switch points as usual.
  kRunBriefly,  // It goes on alone, as one step, for some thousands of turns.
  kRun,         // Likewise, up to the step limit.
};
inline constexpr std::uint32_t kShortLoop = 64;

// Recorded only where there were two alternatives or more.
struct Choice {
  ChoiceKind kind = ChoiceKind::kThread;
  std::uint16_t value = 0;
  // Sums up what was on offer, so that a replay can tell that the code has changed. It depends on
  // no address and no memory order.
  std::uint16_t tag = 0;

  friend bool operator==(const Choice&, const Choice&) = default;
};

// Under every policy, touching a block while it is free is a use after free.
enum class HeapPolicy : std::uint8_t {
  kPoison,  // A freed block is never handed out again.
  kReuse,   // It is the next one handed out, so that ABA shows.
  kChoose,  // A kReuse choice, among freed blocks whose address an atomic may have held.
};

// Runs the atomic operations of one kind and order on one source line with another order.
// A compare-exchange's failure order goes by kFailedCompareExchange.
struct Mutation {
  std::string file;
  int line = 0;
  AccessKind kind = AccessKind::kLoad;
  MemoryOrder from = MemoryOrder::kSeqCst;
  MemoryOrder to = MemoryOrder::kSeqCst;

  friend bool operator==(const Mutation&, const Mutation&) = default;
};

// A fence beside each atomic operation that one line of the user's source leads to, the standard
// library's included. It is no step of its own.
struct AddedFence {
  std::string file;
  int line = 0;
  MemoryOrder order = MemoryOrder::kSeqCst;
  bool after = false;

  friend bool operator==(const AddedFence&, const AddedFence&) = default;
};

// A data race between these lines, in either order, does not end the execution.
struct KnownRace {
  SourceLine first;
  SourceLine second;

  friend bool operator==(const KnownRace&, const KnownRace&) = default;
};

// What decides which choices an execution has.
struct Settings {
  bool plain_switches = false;  // Plain accesses to shared memory are switch points too.
  bool weak_memory = false;
  // For the harness: after a reordering, fail only on what no contract allows.
  bool lenient = false;
  bool non_blocking = false;     // An operation that waits for another thread is an obstruction.
  bool volatile_atomic = false;  // Volatile accesses are acquire loads and release stores.
  bool leaks = false;            // A block that is unreachable at the end is a failure.
  // A sleep or time-out of so many nanoseconds ends only when no thread can go on.
  std::int64_t early_timeouts = 1'000'000'000;
  HeapPolicy heap = HeapPolicy::kPoison;
  std::uint8_t spurious = 1;  // At most so many kSpurious choices of 1.
  std::uint8_t timeouts = 2;  // At most so many kTimeout choices of 1.
  std::uint64_t entropy = 0;  // Seeds what the code reads from a random device.
  std::vector<Mutation> mutations = {};
  std::optional<AddedFence> fence = {};
  std::vector<KnownRace> known_races = {};

  bool is_mutated() const { return !mutations.empty() || fence; }

  friend bool operator==(const Settings&, const Settings&) = default;
};

struct Schedule {
  Settings settings;
  std::vector<Choice> choices;

  friend bool operator==(const Schedule&, const Schedule&) = default;
};

}  // namespace linsift::scheduler
