// In a worker on real threads: turns whatever ends it into a WorkerFault that its parent can read.
#pragma once

#include <string_view>

#include "results/findings.h"
#include "stress/board.h"

namespace linsift::checker {

// From now on a failed require() or assert(), std::terminate and fatal signals are recorded there.
void catch_faults(WorkerFault& fault);

// Says which of the scenario's threads this is.
void become_thread(int index);

// Records the failure, and ends the process.
[[noreturn]] void fail_worker(FailureKind kind, std::string_view message);

}  // namespace linsift::checker
