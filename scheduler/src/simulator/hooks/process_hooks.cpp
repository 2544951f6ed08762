// Calls that would end the process, change it for good, or differ from one run to the next.
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <string>

#include "absl/strings/str_cat.h"
#include "runtime/sim.h"

namespace linsift::scheduler {
namespace {

template <class... Parts>
[[noreturn]] void end_with(End end, std::uintptr_t site, const Parts&... parts) {
  const sim::Hook hook(site);
  static std::string message;  // The stack is about to be dropped.
  message.clear();
  absl::StrAppend(&message, parts...);
  sim::fail(end, message);
}

int draw() { return static_cast<int>(sim::draw_random() % (std::uint64_t{RAND_MAX} + 1)); }

}  // namespace

LINSIFT_EXPORT(void, abort) {
  if (sim::in_run()) end_with(End::kCrash, LINSIFT_CALLER, "abort");
  LINSIFT_NEXT(abort)();
}

LINSIFT_EXPORT(void, __assert_fail, const char* test, const char* file, unsigned line,
               const char* function) {
  if (sim::in_run()) end_with(End::kAssertion, LINSIFT_CALLER, "assert(", test, ") failed");
  LINSIFT_NEXT(__assert_fail)(test, file, line, function);
}

#define LINSIFT_EXIT(name)                                                      \
  LINSIFT_EXPORT(void, name, int status) {                                      \
    if (sim::simulating())                                                      \
      end_with(End::kCrash, LINSIFT_CALLER, #name "(", status, ") was called"); \
    LINSIFT_NEXT(name)(status);                                                 \
  }
LINSIFT_EXIT(exit)
LINSIFT_EXIT(_exit)
LINSIFT_EXIT(_Exit)
LINSIFT_EXIT(quick_exit)

// By the time an exception is caught, the stack that says where it came from is gone.
LINSIFT_EXPORT(void, __cxa_throw, void* exception, void* type, void (*destroy)(void*)) {
  if (sim::simulating()) {
    const sim::Hook hook(LINSIFT_CALLER);
    sim::note_throw();
  }
  LINSIFT_NEXT(__cxa_throw)(exception, type, destroy);
}

// A static that an execution constructs is rewound, not destroyed.
LINSIFT_EXPORT(int, __cxa_atexit, void (*destroy)(void*), void* object, void* module) {
  return sim::simulating() ? 0 : LINSIFT_NEXT(__cxa_atexit)(destroy, object, module);
}

// After a fork from a process that has other threads, ThreadSanitizer ignores every access. _Fork
// runs none of its handlers, so it is told only to take its locks and give them back.
LINSIFT_EXPORT(pid_t, fork) {
  struct stat tasks {};
  constexpr nlink_t kLinksWhenAlone =
      4;  // Two of any folder's, ours, and ThreadSanitizer's thread.
  if (!sanitizer_linked() || sim::has_taken_over() || stat("/proc/self/task", &tasks) != 0 ||
      tasks.st_nlink <= kLinksWhenAlone) {
    return LINSIFT_NEXT(fork)();
  }
  // Another thread must not be left holding one of these.
  flockfile(stdout);
  flockfile(stderr);
  LINSIFT_LOOK_UP(next_symbol, void (*)(), "__sanitizer_syscall_pre_impl_fork")();
  const pid_t child = _Fork();
  LINSIFT_LOOK_UP(next_symbol, void (*)(long), "__sanitizer_syscall_post_impl_fork")(1);
  funlockfile(stderr);
  funlockfile(stdout);
  return child;
}

LINSIFT_EXPORT(ssize_t, getrandom, void* into, std::size_t size, unsigned flags) {
  if (sim::simulating()) sim::refuse_entropy("getrandom", LINSIFT_CALLER);
  return LINSIFT_NEXT(getrandom)(into, size, flags);
}

LINSIFT_EXPORT(int, getentropy, void* into, std::size_t size) {
  if (sim::simulating()) sim::refuse_entropy("getentropy", LINSIFT_CALLER);
  return LINSIFT_NEXT(getentropy)(into, size);
}

// The C library's generators would carry their state from one execution into the next.
LINSIFT_EXPORT(int, rand) { return sim::simulating() ? draw() : LINSIFT_NEXT(rand)(); }
LINSIFT_EXPORT(long, random) { return sim::simulating() ? draw() : LINSIFT_NEXT(random)(); }
LINSIFT_EXPORT(long, lrand48) { return sim::simulating() ? draw() : LINSIFT_NEXT(lrand48)(); }

LINSIFT_EXPORT(int, sched_getcpu) { return sim::simulating() ? 0 : LINSIFT_NEXT(sched_getcpu)(); }

}  // namespace linsift::scheduler
