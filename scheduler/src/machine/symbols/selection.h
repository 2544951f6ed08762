// Chooses the events of a trace that are worth reading.
#pragma once

#include <cstdint>
#include <vector>

#include "execution/raw_trace.h"
#include "symbols/memory_map.h"

namespace linsift::scheduler::symbols {

struct Selected {
  const RawEvent* event = nullptr;
  std::uint32_t folded = 0;  // As in Event.
  std::uint32_t loop = 0;
  bool preempted = false;
};

// The block that the last event touched after it was freed, or null.
const RawBlock* misused_block(const RawTrace& raw);

// The event that a racing access was, or null if it was not recorded.
const RawEvent* racing_event(const RawTrace& raw, const RawRaceAccess& access);

// Keeps operations, synchronisation, the plain accesses by which threads share data, and whatever
// the failure or a stale read refers to. It leaves out the making and the destruction of the
// container, and all but the first turn of a spin.
std::vector<Selected> select_events(const RawTrace& raw, MemoryMap& memory);

}  // namespace linsift::scheduler::symbols
