#include "heap/leaks.h"

#include "platform/linking.h"
#include "processor.h"

namespace linsift::scheduler {

std::vector<const Block*> unreachable_blocks(Arena& arena, std::vector<Range> roots) {
  constexpr std::size_t kWord = sizeof(std::uintptr_t);
  const std::span<const Block> blocks = arena.blocks();
  std::vector<bool> reached(blocks.size());
  while (!roots.empty()) {
    const Range range = roots.back();
    roots.pop_back();
    for (std::uintptr_t at = range.begin & -kWord; at < range.end; at += kWord) {
      const auto word = *static_cast<const std::uintptr_t*>(pointer_to(at)) & machine::kAddressBits;
      const Block* block = machine::in_heap(word) ? arena.find(word) : nullptr;
      if (block == nullptr || block->freed || reached[block - blocks.data()]) continue;
      reached[block - blocks.data()] = true;
      roots.push_back({block->address, block->address + block->size});
    }
  }
  std::vector<const Block*> lost;
  for (const Block& block : blocks) {
    if (!block.freed && !reached[&block - blocks.data()]) lost.push_back(&block);
  }
  return lost;
}

}  // namespace linsift::scheduler
