// What the kernel gave the process. The loader knows it before the C library has started.
#pragma once

extern "C" [[gnu::visibility("default")]] void* __libc_stack_end;

namespace linsift::scheduler::glibc {

inline char** first_arguments() { return static_cast<char**>(__libc_stack_end) + 1; }
inline char** first_environment() {
  return first_arguments() + *static_cast<const long*>(__libc_stack_end) + 1;
}

}  // namespace linsift::scheduler::glibc
