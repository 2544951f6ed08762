// LINSIFT_CHECK: an invariant of the runtime. It is tested where LINSIFT_CHECKS is defined.
#pragma once

#ifdef LINSIFT_CHECKS
#define LINSIFT_CHECK(condition) \
  ((condition) ? void() : ::linsift::scheduler::check_failed(#condition, __FILE__, __LINE__))
#else
#define LINSIFT_CHECK(condition) static_cast<void>(sizeof(condition))
#endif

namespace linsift::scheduler {

// Ends the process, so that a fault of ours is never taken for a verdict on the code under test.
[[noreturn, gnu::cold]] void check_failed(const char* condition, const char* file, int line);

}  // namespace linsift::scheduler
