// pthread_exit. As in glibc, it unwinds the stack by force. C++ frames clean up as for an
// exception, and C's pthread_cleanup_push has left a place to jump to, from which it goes on.
#include <pthread.h>
#include <unwind.h>

#include <array>
#include <csetjmp>

#include "blocking/posix.h"
#include "races/sanitizer.h"

namespace linsift::scheduler {
namespace {

// The start of a __pthread_unwind_buf_t, with our own use for its spare words.
struct CleanupFrame {
  decltype(__pthread_unwind_buf_t::__cancel_jmp_buf) place;
  CleanupFrame* outer;
  std::uint32_t call_depth;
};
static_assert(sizeof(CleanupFrame) <= sizeof(__pthread_unwind_buf_t));

// By thread. They cannot be on the stack that they unwind.
constinit std::array<_Unwind_Exception, kMaxThreads> exits{};

[[noreturn]] void jump_to(CleanupFrame* frame) {
  Thread& self = sim::self();
  self.cleanup_frame = frame->outer;
  // C functions are unwound without their exit hooks.
  for (; self.calls.depth() > frame->call_depth; self.calls.leave()) {
    if (sim::is_sanitized() && self.calls.depth() <= kMostSanitizedDepth)
      sanitizer::leave_function();
  }
  const auto jump = LINSIFT_LIBC(_longjmp);
  sim::set_simulating(true);
  jump(reinterpret_cast<__jmp_buf_tag*>(&frame->place), 1);
  __builtin_unreachable();
}

// Called before each frame is unwound. Those up to `first` are this library's own.
_Unwind_Reason_Code stop_unwinding(int /*version*/, _Unwind_Action actions,
                                   _Unwind_Exception_Class /*kind*/, _Unwind_Exception* /*exit*/,
                                   _Unwind_Context* context, void* first) {
  const bool ended = (actions & _UA_END_OF_STACK) != 0;
  const std::uintptr_t frame = _Unwind_GetCFA(context);
  if (!ended && frame < address_of(first)) return _URC_NO_REASON;
  const sim::Hook hook(sim::self().site);
  auto* cleanup = static_cast<CleanupFrame*>(sim::self().cleanup_frame);
  const bool is_bottom = ended || sim::modules().is_system(_Unwind_GetIP(context));
  if (cleanup != nullptr && (is_bottom || frame > address_of(cleanup))) jump_to(cleanup);
  if (is_bottom) sim::end_thread(sim::self().value);
  return _URC_NO_REASON;
}

void push_frame(CleanupFrame* frame) {
  frame->outer = static_cast<CleanupFrame*>(std::exchange(sim::self().cleanup_frame, frame));
  frame->call_depth = sim::self().calls.depth();
}
void pop_frame(CleanupFrame* frame) { sim::self().cleanup_frame = frame->outer; }

[[noreturn]] void exit_thread(void* result) {
  Thread& self = sim::self();
  if (self.start == nullptr && !sim::is_program()) {
    sim::fail(End::kUnsupported, "pthread_exit was called on a thread that the test did not start");
  }
  self.value = result;
  _Unwind_Exception& exit = exits[self.id];
  exit.exception_cleanup = [](_Unwind_Reason_Code, _Unwind_Exception*) {
    sim::fail(End::kCrash, "a catch (...) swallowed pthread_exit");
  };
  _Unwind_ForcedUnwind(&exit, stop_unwinding, pointer_to(self.frame));
  sim::fail(End::kUnsupported, "pthread_exit could not unwind the stack");
}

}  // namespace

#define LINSIFT_EXIT_THREAD(name, Parameter, result)          \
  LINSIFT_EXPORT(void, name, Parameter given) {               \
    if (!sim::simulating()) return LINSIFT_NEXT(name)(given); \
    {                                                         \
      const sim::Hook hook(LINSIFT_CALLER);                   \
      sim::finish_write();                                    \
    }                                                         \
    exit_thread(result);                                      \
  }
LINSIFT_EXIT_THREAD(pthread_exit, void*, given)
LINSIFT_EXIT_THREAD(thrd_exit, int, pointer_to(given))
LINSIFT_EXIT_THREAD(__pthread_unwind_next, void*, sim::self().value)

LINSIFT_STAND_IN(void, __pthread_register_cancel, (CleanupFrame * f), (f), push_frame(f))
LINSIFT_STAND_IN(void, __pthread_unregister_cancel, (CleanupFrame * f), (f), pop_frame(f))

}  // namespace linsift::scheduler
