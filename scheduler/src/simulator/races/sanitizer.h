// The compiler's ThreadSanitizer runtime, which only the races build links.
//
// It keeps its state in thread-local storage, so each simulated thread is a thread of its own to
// it, and a switch between them orders nothing.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "execution/raw_trace.h"

namespace linsift::scheduler::sanitizer {

// `site` is the return address into the code that does it.
void plain_access(std::uintptr_t address, std::size_t size, bool write, std::uintptr_t site);
// Only the access, for races with plain ones. It synchronises with nothing.
void atomic_access(std::uintptr_t address, std::size_t size, bool write, std::uintptr_t site);
void enter_function(std::uintptr_t caller);
void leave_function();
void acquire(std::uintptr_t key);
void release(std::uintptr_t key);
// Which earlier access the runtime forgets depends on the thread's clock. This moves the clock on,
// differently at each call, so that a race missed in one execution is not missed in all its
// repeats.
void vary_what_is_forgotten();
void ignore_accesses(bool on);  // Calls nest.

// The accesses of one race, the later one first. Their `thread` is the kernel's thread id.
using Race = std::vector<RawRaceAccess>;

// Whether there is a race that no suppression hides, and that has not been taken.
bool race_found();
Race take_race();
std::uint64_t suppressed_races();

}  // namespace linsift::scheduler::sanitizer
