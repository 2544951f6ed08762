// Cuts an illegal slice down to a small one.
#pragma once

#include "decide/slice.h"
#include "explain/locate.h"
#include "explain/probe.h"

namespace linsift::checker {

// An illegal part of the fault's slice from which no one unit (see Cuts) can be taken, if the
// probe lasts. It ends at the fault's time. `suspects` are sources that it probably needs.
Slice excerpt_of(const Fault& fault, std::span<const std::uint32_t> suspects, Probe& probe);

}  // namespace linsift::checker
