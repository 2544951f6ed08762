// The compiler's ThreadSanitizer runtime, which only the races build links.
//
// It keeps its state in thread-local storage, so each simulated thread is a thread of its own to
// it, and a switch between them orders nothing.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/functional/function_ref.h"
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

// On real threads the runtime ignores fences, and so reports races that they rule out. Once the
// program has run one, every atomic operation is taken to acquire and release.
inline constinit std::atomic<bool> has_run_fence = false;

// Spans work of our own that threads share unordered, through calls that ThreadSanitizer
// intercepts. It does nothing in the explore build, or if `applies` is false.
class Unchecked {
 public:
  explicit Unchecked(bool applies = true);
  Unchecked(const Unchecked&) = delete;
  Unchecked& operator=(const Unchecked&) = delete;
  ~Unchecked();

 private:
  bool applies_;
};

// The accesses of one race, the later one first. Their `thread` is the kernel's thread id.
using Race = std::vector<RawRaceAccess>;

// Whether there is a race that no suppression hides, and that has not been taken.
bool race_found();
Race last_race();
Race take_race();
std::uint64_t suppressed_races();

// The detector can be off without a word: by an option, a suppression or a runtime that reports in
// another way. This plants a race, between a write of the caller's and one that `elsewhere` has
// another thread make, and answers whether that was reported.
bool catches_planted_race(absl::FunctionRef<void(void (*write)())> elsewhere);

}  // namespace linsift::scheduler::sanitizer
