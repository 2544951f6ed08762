// malloc, operator new and anonymous mappings. Simulated code gets the execution's own heap.
#include <malloc.h>
#include <sys/mman.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <new>

#include "races/sanitizer.h"
#include "runtime/accesses.h"
#include "runtime/allocation.h"

namespace linsift::scheduler {
namespace {

constexpr std::size_t kAlignment = __STDCPP_DEFAULT_NEW_ALIGNMENT__;

// What the C library or ThreadSanitizer allocates, such as a stream's buffer, outlives the
// execution.
bool uses_arena(std::uintptr_t site) { return mode.simulating && !rt.modules.is_libc(site); }

// Spans a call of the real allocator. Our own blocks pass between simulated threads unordered,
// which ThreadSanitizer must not take for a race.
class RealHeap {
 public:
  RealHeap() {
    if (hidden_) sanitizer::ignore_accesses(true);
  }
  RealHeap(const RealHeap&) = delete;
  RealHeap& operator=(const RealHeap&) = delete;
  ~RealHeap() {
    if (hidden_) sanitizer::ignore_accesses(false);
  }

 private:
  const bool hidden_ = mode.sanitized && mode.me != nullptr;
};

#define LINSIFT_REAL(name) LINSIFT_LOOK_UP(next_symbol, decltype(&::name), #name)

auto real_free() { return LINSIFT_REAL(free); }

void* get(std::size_t size, std::size_t alignment, std::uintptr_t site) {
  if (uses_arena(site)) {
    const InHook hook(site);
    return allocate(size, std::max(alignment, kAlignment), false);
  }
  real_free();  // dlsym frees the message of its last error, and could not look free up then.
  const RealHeap real;
  return alignment <= kAlignment ? LINSIFT_REAL(malloc)(size)
                                 : LINSIFT_REAL(memalign)(alignment, size);
}

void* get_or_throw(std::size_t size, std::size_t alignment, std::uintptr_t site) {
  void* block = get(size, alignment, site);
  if (block == nullptr) throw std::bad_alloc();
  return block;
}

void give_back(void* block, std::uintptr_t site) {
  if (machine::in_heap(address_of(block))) {
    if (!mode.simulating) return;
    const InHook hook(site);
    deallocate(block);
  } else if (block != nullptr && !uses_arena(site)) {
    const RealHeap real;
    real_free()(block);
  }
  // Otherwise it was made before the run, and its owner will be rewound to point at it again.
}

std::size_t size_of(void* block) {
  if (!machine::in_heap(address_of(block))) return LINSIFT_REAL(malloc_usable_size)(block);
  const Block* found = rt.arena.find(address_of(block));
  return found != nullptr ? found->size : 0;
}

}  // namespace

LINSIFT_EXPORT(void*, malloc, std::size_t size) { return get(size, kAlignment, LINSIFT_CALLER); }
LINSIFT_EXPORT(void, free, void* block) { give_back(block, LINSIFT_CALLER); }
LINSIFT_EXPORT(std::size_t, malloc_usable_size, void* block) { return size_of(block); }

LINSIFT_EXPORT(void*, calloc, std::size_t count, std::size_t size) {
  std::size_t total = 0;
  if (!uses_arena(LINSIFT_CALLER) || __builtin_mul_overflow(count, size, &total)) {
    const RealHeap real;
    return LINSIFT_REAL(calloc)(count, size);
  }
  const InHook hook(LINSIFT_CALLER);
  return allocate(total, kAlignment, true);
}

LINSIFT_EXPORT(void*, realloc, void* block, std::size_t size) {
  if (!uses_arena(LINSIFT_CALLER) && !machine::in_heap(address_of(block))) {
    const RealHeap real;
    return LINSIFT_REAL(realloc)(block, size);
  }
  void* moved = get(size, kAlignment, LINSIFT_CALLER);
  if (block == nullptr || moved == nullptr) return moved;
  LINSIFT_LIBC(memmove)(moved, block, std::min(size, size_of(block)));
  give_back(block, LINSIFT_CALLER);
  return moved;
}

LINSIFT_EXPORT(void*, memalign, std::size_t alignment, std::size_t size) {
  return get(size, alignment, LINSIFT_CALLER);
}
LINSIFT_EXPORT(void*, aligned_alloc, std::size_t alignment, std::size_t size) {
  return get(size, alignment, LINSIFT_CALLER);
}
LINSIFT_EXPORT(int, posix_memalign, void** block, std::size_t alignment, std::size_t size) {
  if (!std::has_single_bit(alignment) || alignment < sizeof(void*)) return EINVAL;
  *block = get(size, alignment, LINSIFT_CALLER);
  return *block != nullptr ? 0 : ENOMEM;
}

LINSIFT_EXPORT(char*, strdup, const char* text) {
  const std::size_t size = std::strlen(text) + 1;
  void* copy = get(size, kAlignment, LINSIFT_CALLER);
  return static_cast<char*>(copy != nullptr ? LINSIFT_LIBC(memmove)(copy, text, size) : nullptr);
}

LINSIFT_EXPORT(void*, mmap, void* at, std::size_t size, int protection, int flags, int file,
               off_t offset) {
  constexpr int kPlainMemory = MAP_PRIVATE | MAP_ANONYMOUS;
  if (!uses_arena(LINSIFT_CALLER) || at != nullptr || protection != (PROT_READ | PROT_WRITE) ||
      (flags & kPlainMemory) != kPlainMemory) {
    return LINSIFT_NEXT(mmap)(at, size, protection, flags, file, offset);
  }
  const InHook hook(LINSIFT_CALLER);
  return allocate(size, machine::kPageSize, true);
}

LINSIFT_EXPORT(int, munmap, void* at, std::size_t size) {
  if (!machine::in_heap(address_of(at))) return LINSIFT_NEXT(munmap)(at, size);
  const Block* block = rt.arena.find(address_of(at));
  const bool whole = block != nullptr && block->address == address_of(at) && size >= block->size;
  if (whole) give_back(at, LINSIFT_CALLER);
  return 0;
}

// Guard pages would stay in the heap after the execution that asked for them.
LINSIFT_EXPORT(int, mprotect, void* at, std::size_t size, int protection) {
  return machine::in_heap(address_of(at)) ? 0 : LINSIFT_NEXT(mprotect)(at, size, protection);
}

}  // namespace linsift::scheduler

// ThreadSanitizer has its own of each of these, which would not come by way of malloc.

#define LINSIFT_NEW_AND_DELETE(operator_new, operator_delete)                            \
  void* operator_new(std::size_t size) { return get_or_throw(size, 1, LINSIFT_CALLER); } \
  void* operator_new(std::size_t size, std::align_val_t alignment) {                     \
    return get_or_throw(size, static_cast<std::size_t>(alignment), LINSIFT_CALLER);      \
  }                                                                                      \
  void* operator_new(std::size_t size, const std::nothrow_t&) noexcept {                 \
    return get(size, 1, LINSIFT_CALLER);                                                 \
  }                                                                                      \
  void* operator_new(std::size_t size, std::align_val_t alignment,                       \
                     const std::nothrow_t&) noexcept {                                   \
    return get(size, static_cast<std::size_t>(alignment), LINSIFT_CALLER);               \
  }                                                                                      \
  void operator_delete(void* block) noexcept { give_back(block, LINSIFT_CALLER); }       \
  LINSIFT_DELETE(operator_delete, std::size_t)                                           \
  LINSIFT_DELETE(operator_delete, std::align_val_t)                                      \
  LINSIFT_DELETE(operator_delete, std::size_t, std::align_val_t)                         \
  LINSIFT_DELETE(operator_delete, const std::nothrow_t&)                                 \
  LINSIFT_DELETE(operator_delete, std::align_val_t, const std::nothrow_t&)
#define LINSIFT_DELETE(operator_delete, ...) \
  void operator_delete(void* block, __VA_ARGS__) noexcept { give_back(block, LINSIFT_CALLER); }

using linsift::scheduler::get;
using linsift::scheduler::get_or_throw;
using linsift::scheduler::give_back;

#pragma GCC visibility push(default)
LINSIFT_NEW_AND_DELETE(operator new, operator delete)
LINSIFT_NEW_AND_DELETE(operator new[], operator delete[])
#pragma GCC visibility pop
