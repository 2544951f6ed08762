#include "runtime/crashes.h"

#include <array>
#include <csignal>
#include <exception>

#include "code/translator.h"
#include "processor.h"
#include "runtime/contexts.h"
#include "runtime/runtime.h"

namespace linsift::scheduler {
namespace {

const char* describe_fault(std::uintptr_t address) {
  const RawRegion stack = contexts::stack_of(me().id);
  if (address >= me().slot && address < stack.begin) return "stack overflow";
  return address < machine::kPageSize ? "segmentation fault on a null pointer"
                                      : "segmentation fault";
}

void on_signal(int number, siginfo_t* info, void* context) {
  if (number == SIGILL && machine::resume_after_trap(context)) return;
  if (mode.me == nullptr) {  // No simulated thread's doing.
    LINSIFT_LIBC(signal)(number, SIG_DFL);
    LINSIFT_LIBC(raise)(number);
    return;
  }
  // Inside a hook, the fault is the caller's.
  if (mode.simulating) me().site = machine::origin_of(machine::interrupted_at(context)) + 1;
  switch (number) {
    case SIGSEGV:
      // For an address that cannot exist, the kernel gives none.
      end_run(End::kCrash, info->si_code == SI_KERNEL ? "segmentation fault"
                                                      : describe_fault(address_of(info->si_addr)));
    case SIGBUS:
      end_run(End::kCrash, "bus error");
    case SIGFPE:
      end_run(End::kCrash, "arithmetic error, such as a division by zero");
    case SIGTRAP:
      end_run(End::kCrash, "breakpoint trap");
    case SIGILL:
      end_run(End::kCrash, "illegal instruction");
    default:
      end_run(End::kCrash, "abort");
  }
}

constinit std::terminate_handler earlier_handler = nullptr;

[[noreturn]] void on_terminate() {
  if (mode.me == nullptr) earlier_handler();
  mode.simulating = false;
  try {
    if (std::current_exception() != nullptr) throw;
  } catch (const std::exception& exception) {
    end_run(End::kException, exception.what());
  } catch (...) {
    end_run(End::kException, "an exception that is no std::exception");
  }
  end_run(End::kCrash, "std::terminate was called");
}

}  // namespace

void catch_crashes() {
  static std::array<std::byte, 256 << 10> spare_stack;
  const stack_t stack{.ss_sp = spare_stack.data(), .ss_flags = 0, .ss_size = spare_stack.size()};
  LINSIFT_LIBC(sigaltstack)(&stack, nullptr);
  struct sigaction action {};
  action.sa_sigaction = on_signal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;  // The handler never returns to unblock.
  for (const int number : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT}) {
    LINSIFT_LIBC(sigaction)(number, &action, nullptr);
  }
  earlier_handler = std::set_terminate(on_terminate);
}

}  // namespace linsift::scheduler
