// The oracle: an explicit-state interpreter that shares no code with the scheduler.
#pragma once

#include <set>
#include <string>

#include "oracle/program.h"

namespace linsift::oracle {

// Every outcome under sequential consistency, with a switch at every shared access and any freed
// block open to reuse. A program is stuck where no instruction can ever finish again: in a deadlock
// if no thread can move, and otherwise in a livelock.
std::set<std::string> all_outcomes(const Program& program);

}  // namespace linsift::oracle
