#include "platform/linking.h"

#include <dlfcn.h>
#include <sys/mman.h>

#include "processor.h"

// Only the real runtime has it.
extern "C" [[gnu::weak, gnu::visibility("default")]] void* __tsan_get_current_report();

namespace linsift::scheduler {

bool sanitizer_linked() { return __tsan_get_current_report != nullptr; }

// ThreadSanitizer's symbols have no version, so asking for one passes them by.
void* libc_symbol(const char* name) { return dlvsym(RTLD_NEXT, name, machine::kFirstLibcVersion); }

void* next_symbol(const char* name) {
  // The compiler's driver would have had the runtime start before any of its interceptors runs.
  static bool started = false;
  if (!started && sanitizer_linked()) {
    started = true;
    reinterpret_cast<void (*)()>(dlsym(RTLD_NEXT, "__tsan_init"))();
  }
  return dlsym(RTLD_NEXT, name);
}

bool map_fixed(std::uintptr_t address, std::uintptr_t size) {
  constexpr int kFlags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE;
  void* wanted = pointer_to(address);
  return LINSIFT_LIBC(mmap)(wanted, size, PROT_READ | PROT_WRITE, kFlags, -1, 0) == wanted;
}

}  // namespace linsift::scheduler
