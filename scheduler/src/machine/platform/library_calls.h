// Notices calls from instrumented code into the user's uninstrumented shared libraries.
#pragma once

#include "platform/modules.h"

namespace linsift::scheduler {

// Set by each such call, before the library's function starts. Whoever reads it clears it.
[[gnu::visibility("hidden")]] extern constinit bool library_ran __asm__("linsift_library_ran");

// Reroutes those that the loader has bound, for good. Answers false if there is no such library.
bool reroute_library_calls(const Modules& modules);

}  // namespace linsift::scheduler
