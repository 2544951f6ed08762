// Trace: an execution access by access, in the user's names and lines.
//
// It holds no address, so it is the same in every process. Its text is not yet safe to print.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "execution/access.h"

namespace linsift::scheduler {

// The object under test, from which memory gets its names. A program has none.
struct TraceRoot {
  const void* object = nullptr;
  // The address of a function, compiled with the test, whose first parameter points to the
  // object's type. It is never called: its debug information leads to the type's.
  std::uintptr_t type_marker = 0;
};

struct SourceLine {
  std::string file;  // The whole path, as it was compiled. Empty if unknown.
  int line = 0;

  friend bool operator==(const SourceLine&, const SourceLine&) = default;
};

struct Frame {
  std::string function;  // With no template arguments or parameters: `Stack::pop`. May be empty.
  SourceLine source;
  // Of the innermost frame, if its line led into the standard library for more than an atomic
  // operation: the innermost function and line there.
  std::string library_function = {};
  SourceLine library_source = {};

  friend bool operator==(const Frame&, const Frame&) = default;
};

// The user's frames, inlined ones included, innermost first.
using Frames = std::vector<Frame>;

struct Event {
  std::uint32_t number = 0;  // What RunOptions::break_at takes. Events left out leave gaps.
  int thread = 0;
  int operation = -1;  // The one that its thread was in, which a kCall begins and a kReturn ends.
  AccessKind kind = AccessKind::kLoad;
  MemoryOrder order = MemoryOrder::kRelaxed;
  std::string place;  // `head_`, `node#2.next`, or `thread 3`. Empty if it has none.
  std::uint32_t size = 0;
  // `7`, `null` or `&node#2`. Empty if it read nothing, or too much to show. For an allocation,
  // the freed block whose address it takes.
  std::string read;
  std::string written;
  Frames frames;
  bool preempted = false;  // Its thread took over by preempting the last one.
  bool spurious = false;
  // It ends a spin: the last `loop` events, this one included, came again for `folded` more
  // accesses. `loop` is 0 if the accesses had no period.
  std::uint32_t folded = 0;
  std::uint32_t loop = 0;
  // As in RawEvent. The events that they name are in the trace.
  std::uint32_t saw = 0;
  std::uint32_t missed = 0;

  friend bool operator==(const Event&, const Event&) = default;
};

// A thread that could not go on when the execution ended.
struct Wait {
  Event on;  // What it waits on, or last read in its spin. It has no number.
  bool spinning = false;
  int holder = -1;  // The thread that holds the lock, if known.

  friend bool operator==(const Wait&, const Wait&) = default;
};

struct Trace {
  std::vector<Event> events;  // A use after free or a double free is the last one.
  std::vector<Wait> waits;
  // The later access, then the earlier one; or nothing. One that is not among the events has
  // the number 0, and thread -1 is a real thread.
  std::vector<Event> race;
  // If the last event touched a freed block: the numbers of its allocation and its free.
  std::uint32_t allocated = 0;
  std::uint32_t freed = 0;
  Frames failure;              // Where the last thread was when it crashed or failed.
  bool volatile_race = false;  // One of the accesses that race is volatile.
  bool lines_missing = false;  // Some of the code has no debug information.
  std::int64_t elapsed = 0;    // Nanoseconds of virtual time.

  friend bool operator==(const Trace&, const Trace&) = default;
};

// Null if the trace has no event of that number.
const Event* find_event(const Trace& trace, std::uint32_t number);

}  // namespace linsift::scheduler
