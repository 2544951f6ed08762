// All that the simulated threads need to know of x86-64 Linux.
#pragma once

#include <asm/prctl.h>
#include <sys/syscall.h>
#include <ucontext.h>

#include <cstddef>
#include <cstdint>

namespace linsift::scheduler::machine {

// Simulated memory lies at fixed addresses, so that code which hashes or compares pointers does the
// same in every process. The range is one that ThreadSanitizer counts as the application's.
inline constexpr std::uintptr_t kSmallHeap = std::uintptr_t{1} << 36;
inline constexpr std::uintptr_t kLargeHeap = kSmallHeap + (std::uintptr_t{1} << 30);
inline constexpr std::uintptr_t kThreadSlots = kLargeHeap + (std::uintptr_t{3} << 30);
inline constexpr std::uintptr_t kSlotSize = std::uintptr_t{32} << 20;
inline constexpr std::uintptr_t kFixedEnd = kThreadSlots + (std::uintptr_t{2} << 30);
inline constexpr std::size_t kPageSize = 4096;

inline constexpr const char* kFirstLibcVersion = "GLIBC_2.2.5";

constexpr bool in_heap(std::uintptr_t at) { return at - kSmallHeap < kThreadSlots - kSmallHeap; }
constexpr bool is_fixed(std::uintptr_t at) { return at - kSmallHeap < kFixedEnd - kSmallHeap; }

// Touches neither errno nor any other thread-local variable.
inline long system_call(long number, long a = 0, long b = 0, long c = 0, long d = 0) {
  long result = number;
  asm volatile("mov %4, %%r10\n\tsyscall"
               : "+a"(result)
               : "D"(a), "S"(b), "d"(c), "r"(d)
               : "rcx", "r10", "r11", "memory");
  return result;
}

// Thread-local variables lie below it, and glibc's pthread_t is equal to it.
inline std::uintptr_t thread_pointer() {
  std::uintptr_t pointer = 0;
  asm volatile("mov %%fs:0, %0" : "=r"(pointer));
  return pointer;
}

inline constexpr unsigned long kCanWriteThreadPointer = 2;  // HWCAP2_FSGSBASE

inline void set_thread_pointer(std::uintptr_t pointer, bool directly) {
  if (directly) [[likely]] {
    asm volatile("wrfsbase %0" : : "r"(pointer) : "memory");
  } else {
    system_call(SYS_arch_prctl, ARCH_SET_FS, static_cast<long>(pointer));
  }
}

inline std::uintptr_t interrupted_at(const void* signal_context) {
  return static_cast<const ucontext_t*>(signal_context)->uc_mcontext.gregs[REG_RIP];
}

inline void breakpoint() { asm volatile("int3"); }

}  // namespace linsift::scheduler::machine
