// Turns addresses into the user's names and lines.
//
// What is read from the debug information is kept for the life of the process, so these functions
// must run unsimulated, and one at a time.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "execution/raw_trace.h"
#include "execution/trace.h"

namespace linsift::scheduler {

// Keeps the accesses that another thread could notice, and folds spin loops. It reads none of the
// memory that the execution used.
Trace describe(const RawTrace& raw, const TraceRoot& root);

// The innermost line that is not the standard library's or linsift's. Empty if there is none.
SourceLine user_line(const CallStack& stack);

// For the code that returns to this address: `Stack::pop`, and `Stack::pop (stack.h:12)`.
std::string function_name_at(std::uintptr_t return_address);
std::string describe_code(std::uintptr_t return_address);

// The same as user_line for the stack of an atomic operation, if the user chose its memory order.
// Empty for one inside the standard library, such as a shared_ptr's count.
SourceLine atomic_line(const CallStack& stack);

// The innermost frame outside the headers of atomics, even if it is the standard library's.
Frame innermost_frame(const CallStack& stack);

// The calling thread's frames, from which describe() can later name the variables on its stack.
std::vector<std::uintptr_t> unwind_stack();

}  // namespace linsift::scheduler
