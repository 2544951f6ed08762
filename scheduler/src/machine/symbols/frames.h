// Picks the user's frames out of a call stack.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "execution/raw_trace.h"
#include "execution/trace.h"
#include "symbols/debug_info.h"

namespace linsift::scheduler::symbols {

// Whether a source file is of the standard library, the compiler or linsift.
bool is_plumbing_file(std::string_view path);

// What made the call that returns to an address.
struct Caller {
  std::vector<Scope> scopes;  // The standard library's too.
  Frames frames;              // The user's alone.
  // If the first of them is `load`, `store` or the like, its class.
  std::optional<Dwarf_Die> forwarder;
};

const Caller& caller_of(std::uintptr_t return_address);

// Leaves out the standard library, the runtimes and linsift. Any other library is the user's,
// wherever it is installed. Without debug information, a frame has its symbol and no line.
Frames user_frames(const CallStack& stack);
// Fills in what the first of them says of the standard library.
void add_library_line(const CallStack& stack, Frame& innermost);

}  // namespace linsift::scheduler::symbols
