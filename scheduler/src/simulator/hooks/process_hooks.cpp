// Calls that would end the process, change it for good, or differ from one run to the next.
#include <dlfcn.h>
#include <sys/types.h>

#include <cstdlib>
#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "runtime/events.h"

namespace linsift::scheduler {
namespace {

template <class... Parts>
[[noreturn]] void end_with(End end, std::uintptr_t site, const Parts&... parts) {
  const InHook hook(site);
  static std::string message;  // The stack is about to be dropped.
  message.clear();
  absl::StrAppend(&message, parts...);
  end_run(end, message);
}

[[noreturn]] void refuse_entropy(const char* source, std::uintptr_t site) {
  end_with(
      End::kUnsupported, site, "step ", rt.execution.steps + 1, " read ", source,
      ", which differs from run to run: seed the code with a constant, or use the stress build");
}

int draw() { return static_cast<int>(rt.rand.below(std::uint64_t{RAND_MAX} + 1)); }

}  // namespace

LINSIFT_EXPORT(void, abort) {
  if (mode.me != nullptr) end_with(End::kCrash, LINSIFT_CALLER, "abort");
  LINSIFT_NEXT(abort)();
}

LINSIFT_EXPORT(void, __assert_fail, const char* test, const char* file, unsigned line,
               const char* function) {
  if (mode.me != nullptr) end_with(End::kAssertion, LINSIFT_CALLER, "assert(", test, ") failed");
  LINSIFT_NEXT(__assert_fail)(test, file, line, function);
}

#define LINSIFT_EXIT(name)                                                                         \
  LINSIFT_EXPORT(void, name, int status) {                                                         \
    if (mode.simulating) end_with(End::kCrash, LINSIFT_CALLER, #name "(", status, ") was called"); \
    LINSIFT_NEXT(name)(status);                                                                    \
  }
LINSIFT_EXIT(exit)
LINSIFT_EXIT(_exit)
LINSIFT_EXIT(_Exit)
LINSIFT_EXIT(quick_exit)

// By the time an exception is caught, the stack that says where it came from is gone.
LINSIFT_EXPORT(void, __cxa_throw, void* exception, void* type, void (*destroy)(void*)) {
  if (mode.simulating && rt.recording) {
    const InHook hook(LINSIFT_CALLER);
    me().thrown_at = stack_here();
  }
  LINSIFT_NEXT(__cxa_throw)(exception, type, destroy);
}

// A static that an execution constructs is rewound, not destroyed.
LINSIFT_EXPORT(int, __cxa_atexit, void (*destroy)(void*), void* object, void* module) {
  return mode.simulating ? 0 : LINSIFT_NEXT(__cxa_atexit)(destroy, object, module);
}

// oneTBB looks for its own allocator, whose heap could be neither checked nor rewound, and does
// without it if it is not found. Other libraries load for good, unsimulated.
LINSIFT_EXPORT(void*, dlopen, const char* path, int flags) {
  if (!mode.simulating) return LINSIFT_NEXT(dlopen)(path, flags);
  const InHook hook(LINSIFT_CALLER);
  if (path != nullptr && std::string_view(path).find("libtbbmalloc") != std::string_view::npos) {
    return nullptr;
  }
  return LINSIFT_NEXT(dlopen)(path, flags);
}

LINSIFT_EXPORT_AS("_ZNSt13random_device9_M_getvalEv", unsigned, linsift_random_device, void* self) {
  if (mode.simulating) refuse_entropy("std::random_device", LINSIFT_CALLER);
  return LINSIFT_LOOK_UP(next_symbol, decltype(&linsift_random_device),
                         "_ZNSt13random_device9_M_getvalEv")(self);
}

LINSIFT_EXPORT(ssize_t, getrandom, void* into, std::size_t size, unsigned flags) {
  if (mode.simulating) refuse_entropy("getrandom", LINSIFT_CALLER);
  return LINSIFT_NEXT(getrandom)(into, size, flags);
}

LINSIFT_EXPORT(int, getentropy, void* into, std::size_t size) {
  if (mode.simulating) refuse_entropy("getentropy", LINSIFT_CALLER);
  return LINSIFT_NEXT(getentropy)(into, size);
}

// The C library's generators would carry their state from one execution into the next.
LINSIFT_EXPORT(int, rand) { return mode.simulating ? draw() : LINSIFT_NEXT(rand)(); }
LINSIFT_EXPORT(long, random) { return mode.simulating ? draw() : LINSIFT_NEXT(random)(); }
LINSIFT_EXPORT(long, lrand48) { return mode.simulating ? draw() : LINSIFT_NEXT(lrand48)(); }

LINSIFT_EXPORT(int, sched_getcpu) { return mode.simulating ? 0 : LINSIFT_NEXT(sched_getcpu)(); }

}  // namespace linsift::scheduler
