// Strategy: given the alternatives, pick one. Every nondeterministic choice goes through it.
//
// A step is what one thread does from one switch point to the next. It holds one switching access
// (an atomic operation, a lock, a wait; with Settings::plain_switches any shared access) and the
// accesses that follow it. There is a switch point before each operation, and its first switching
// access is in that same step, so a call is stamped at its first access and a return at its last.
#pragma once

#include <cstdint>

#include "execution/access.h"
#include "execution/schedule.h"

namespace linsift::scheduler {

class ThreadObserver;

struct ThreadChoice {
  // Blocked threads are left out, and so are those that are held in a loop.
  ThreadSet enabled = 0;
  int current = 0;  // Took the last step. It may be blocked or finished now.
  // `current` is enabled, not between operations and not yielding: to pick another preempts it.
  bool preemptible = false;
  // `current` yielded, slept or has run for very long. A strategy that would keep it running
  // must let another thread go first, or the execution may never end.
  bool yielding = false;
  // Only held threads or time-outs were left, and the engine chose. Tracing strategies alone
  // see such a step; `enabled` is that one thread.
  bool forced = false;
  std::uint16_t tag = 0;  // What Choice::tag will be.
  // Where in the code `current` has stopped. It means nothing in another process.
  std::uint64_t place = 0;
  // By thread: its next switching access. A kCall stands for one that is not known yet.
  const Access* pending = nullptr;
};

// The alternatives of a kRead or a kPlace. Bit k stands for the one that misses k stores.
struct StoreOffer {
  std::uintptr_t address = 0;
  std::uint32_t misses = 0;
  std::uint32_t writes = 0;  // Those in which the operation does.
  bool reads = true;
};

struct ValueChoice {
  ChoiceKind kind = ChoiceKind::kSpurious;
  int thread = 0;
  int count = 2;          // At least 2.
  std::uint16_t tag = 0;  // What Choice::tag will be.
  std::uint64_t loop =
      0;  // Of a kLoop: its place in the code. It means nothing in another process.
  StoreOffer stores = {};
};

// What came of letting a loop go on.
enum class LoopLength : std::uint8_t {
  kSpin,      // Its first turn left the thread as it was. It is held now.
  kShort,     // It ended within kShortLoop turns.
  kLong,      // It took more.
  kYielding,  // It outlasted its time, and yields, pauses or sleeps, as a wait does.
  kEndless,   // It outlasted its time, and may be a wait or a long computation.
  // It was held, and ended by itself, after more turns than a brief run has. A tracing strategy is
  // not told.
  kEndsLate,
};

class Strategy {
 public:
  // Either pick may answer this, which ends the execution as End::kAbandoned.
  static constexpr int kAbandon = -1;

  virtual ~Strategy() = default;

  // Called where two or more threads are enabled. Answers one of them.
  virtual int pick_thread(const ThreadChoice& choice) = 0;
  // Answers 0 to count - 1.
  virtual int pick_value(const ValueChoice& choice) = 0;

  // A tracing strategy is asked before every step, even if one thread is enabled, and is told
  // every access but those to memory that no other thread can reach yet. Thread 0's first step
  // alone has no pick before it.
  virtual bool traces() const { return false; }
  virtual void on_access(int /*thread*/, const Access& /*access*/) {}

  virtual ThreadObserver* observer() { return nullptr; }

  virtual void on_loop(std::uint64_t /*loop*/, LoopLength /*length*/) {}
};

}  // namespace linsift::scheduler
