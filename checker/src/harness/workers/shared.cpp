#include "workers/shared.h"

#include <sys/mman.h>

#include <algorithm>
#include <new>

namespace linsift::checker {

std::shared_ptr<void> map_shared(std::size_t bytes) {
  bytes = std::max<std::size_t>(bytes, 1);
  void* const memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                            MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  return {memory, [bytes](void* mapped) { munmap(mapped, bytes); }};
}

}  // namespace linsift::checker
