#include "runtime/allocation.h"

#include <algorithm>
#include <cstring>

#include "races/sanitizer.h"
#include "runtime/accesses.h"

namespace linsift::scheduler {
namespace {

// Freed memory is overwritten so that uninstrumented code, whose accesses we do not see, trips too.
constexpr int kPoison = 0xdd;
constexpr std::size_t kMostPoisoned = 1024;
constexpr std::size_t kMostOffered = 8;

void touch_freed_list(std::size_t size, bool write) {
  touch_hidden(Hidden::kFreed, write, std::min<std::size_t>(Arena::capacity_for(size) / 16, 255));
}

Block* block_to_reuse(std::size_t size, std::size_t alignment) {
  const std::vector<Block*>& freed = rt.arena.reusable(size, alignment);
  if (rt.settings->heap == HeapPolicy::kReuse) return freed.empty() ? nullptr : freed.front();
  std::array<Block*, kMostOffered + 1> offered{};
  int count = 1;
  for (Block* block : freed) {
    if (block->stored_in_atomic && count < std::ssize(offered)) offered[count++] = block;
  }
  Block* chosen = offered[count > 1 ? choose(ChoiceKind::kReuse, count) : 0];
  touch_freed_list(size, chosen != nullptr);
  return chosen;
}

// The gap after a block is nobody's, so no lock of the user's has this key.
std::uintptr_t reuse_key(const Block& block) { return block.address + block.capacity; }

}  // namespace

void* allocate(std::size_t size, std::size_t alignment, bool fresh) {
  settle();
  const bool may_reuse = rt.settings->heap != HeapPolicy::kPoison && !fresh;
  Block* block = may_reuse ? block_to_reuse(size, alignment) : nullptr;
  const bool reused = block != nullptr;
  if (reused) {
    rt.arena.reuse(*block, size);
    acquire(reuse_key(*block));  // A free happens before the next allocation of that memory.
    if (rt.weak) rt.memory.overwritten(block->address, block->capacity);
  } else {
    block = rt.arena.allocate(me().id, size, alignment);
    if (block == nullptr) end_run(End::kUnsupported, "an execution allocated more than 3 GiB");
    block->owner = me().id;
    block->publications = me().publications;
  }
  const Access access{block->address, block->size, AccessKind::kAllocate};
  if (rt.recording) {
    block->life = static_cast<int>(rt.trace.blocks.size());
    rt.trace.blocks.push_back({block->address, size, rt.events + 1, 0});
  }
  if (reused) {
    emit(access);
  } else if (rt.recording) {
    ++rt.events;
    record(access);
  }
  return pointer_to(access.address);
}

void deallocate(void* pointer) {
  settle();
  const std::uintptr_t address = address_of(pointer);
  Block* block = rt.arena.find(address);
  if (block == nullptr || block->address != address) {
    end_run(End::kCrash, "a pointer was freed that no allocation had returned");
  }
  const Access access{address, block->size, AccessKind::kFree};
  if (rt.plain_switches && !is_private(block)) {
    switch_point(access);
    block = rt.arena.find(address);
  }
  emit(access);
  if (block->freed) end_run(End::kDoubleFree, "memory was freed twice");
  if (rt.recording) rt.trace.blocks[block->life].freed = rt.events;
  // What orders an uninstrumented library's free after the last use is as invisible as its code.
  if (mode.sanitized && rt.modules.is_instrumented(me().site)) {
    sanitizer::plain_access(address, std::min<std::size_t>(block->size, kMostPoisoned), true,
                            me().site);
    check_for_race();
  }
  rt.arena.free(*block);
  changed(access);
  if (rt.settings->heap == HeapPolicy::kPoison) {
    std::memset(pointer, kPoison, std::min<std::size_t>(block->size, kMostPoisoned));
    return;
  }
  release(reuse_key(*block));
  if (block->stored_in_atomic) touch_freed_list(block->size, true);
}

}  // namespace linsift::scheduler
