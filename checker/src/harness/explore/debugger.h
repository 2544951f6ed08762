// What --break-at needs of a debugger.
#pragma once

#include "absl/status/status.h"
#include "linsift/options.h"

namespace linsift::checker {

// Saves threads.gdb under Options::out, and says how to load it. It is an error to stop at a step
// with no debugger attached.
absl::Status prepare_debugger(const Options& options);

}  // namespace linsift::checker
