// LLVM's OpenMP runtime starts at its first use, by probing the machine and registering its process
// in /dev/shm. That is slow, and differs between executions.
#pragma once

namespace linsift::scheduler {

// Starts it, if it is loaded, with no thread. Call it before the state is noted that each execution
// starts from.
void start_libomp();

}  // namespace linsift::scheduler
