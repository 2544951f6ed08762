// Allocation by a simulated thread. Call these inside an InHook.
#pragma once

#include <cstddef>

namespace linsift::scheduler {

// `fresh` asks for a block that is all zeros.
void* allocate(std::size_t size, std::size_t alignment, bool fresh);
// `pointer` must be machine::in_heap.
void deallocate(void* pointer);

}  // namespace linsift::scheduler
