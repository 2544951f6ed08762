// The heap of one execution. The same allocations give the same addresses in every process.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

#include "execution/access.h"
#include "platform/address_space.h"

namespace linsift::scheduler {

struct Block {
  static constexpr int kShared = -1;
  // It follows each block, and shows an overflow by code that has no hooks, such as strcpy.
  static constexpr std::uint64_t kCanary = 0xfbfbfbfbfbfbfbfb;

  std::uintptr_t address = 0;
  std::uint32_t size = 0;
  std::uint32_t capacity = 0;
  // No other thread can know of the block until its owner has published something since it was
  // allocated, which is when the owner's count of publications moves on from this one.
  std::uint32_t publications = 0;
  int owner = kShared;
  int life = -1;  // Its index in the trace, if one is being recorded.
  bool freed = false;
  bool in_atomic = false;  // An atomic has held its address.

  bool holds(std::uintptr_t at, std::size_t bytes) const { return at + bytes - address <= size; }
  bool has_overflowed() const {
    return std::memcmp(reinterpret_cast<const void*>(address + size), &kCanary, sizeof kCanary) !=
           0;
  }
};

class Arena {
 public:
  struct Span {
    std::uintptr_t begin = 0;
    std::uintptr_t top = 0;
    std::uintptr_t end = 0;
  };
  // Of a heap that only thread 0 has used.
  struct Image {
    ThreadSet used = 0;
    std::array<Span, 2> spans;  // Its small blocks, and the large ones.
    std::array<std::vector<std::byte>, 2> contents;
    std::vector<Block> blocks;
    std::vector<std::uint32_t> freed;
  };

  // False if the addresses are taken.
  bool map();
  // Forgets every block.
  void reset();
  bool save(Image& image) const;  // False if it is too large.
  void load(const Image& image);  // Just after reset().
  std::size_t used() const { return bytes_; }
  std::span<Block> blocks() { return {blocks_.data(), count_}; }

  // A block that was never used, or null if there is no room. It moves the other Block objects.
  Block* allocate(int thread, std::size_t size, std::size_t alignment);
  void free(Block& block);
  // Sets its bytes and its canary, so that none is left from an earlier execution. Past the first
  // MiB of large blocks, where all are zeros, only a page of each is set.
  void fill(const Block& block, unsigned char byte, bool reused) const;

  // Calls `visit` with each freed block that could hold such an allocation, newest first, until it
  // answers false. Answers false if it stopped early, as it also does after the last 64 frees.
  template <class Visit>
  bool each_reusable(std::size_t size, std::size_t alignment, Visit visit) {
    constexpr std::size_t kMostVisited = 64;
    const std::size_t capacity = capacity_for(size);
    const std::size_t oldest = freed_.size() - std::min(freed_.size(), kMostVisited);
    for (std::size_t i = freed_.size(); i-- > oldest;) {
      Block& block = blocks_[freed_[i]];
      const bool fits = block.capacity == capacity && (block.address & (alignment - 1)) == 0;
      if (fits && !visit(block)) return false;
    }
    return oldest == 0;
  }
  void reuse(Block& block, std::size_t size);

  // `address` must be machine::in_heap.
  Block* find(std::uintptr_t address) {
    // The index is never cleared, so an entry counts only if its block agrees.
    const std::uint32_t index = *index_of(address);
    if (index >= count_) return nullptr;
    Block& block = blocks_[index];
    return address - block.address < block.capacity ? &block : nullptr;
  }

  static std::size_t capacity_for(std::size_t size);

 private:
  // Large blocks are kept apart, in granules of a page, so that indexing them stays cheap.
  std::uint32_t* index_of(std::uintptr_t address) const {
    if (address < machine::kLargeHeap) return index_ + (address - machine::kSmallHeap) / kGranule;
    return index_ + kSmallGranules + (address - machine::kLargeHeap) / machine::kPageSize;
  }
  Block* carve(Span& span, std::size_t size, std::size_t alignment, std::size_t granule);

  static constexpr std::size_t kGranule = 16;
  static constexpr std::size_t kSmallGranules =
      (machine::kLargeHeap - machine::kSmallHeap) / kGranule;

  // A span per thread, so that addresses do not depend on how the threads interleave.
  std::array<Span, kMaxThreads> small_;
  Span spare_;  // For threads that have used theirs up.
  ThreadSet used_ = 0;
  std::size_t bytes_ = 0;
  Span large_;
  std::uint32_t* index_ = nullptr;  // By granule: the block there.
  std::vector<Block> blocks_;
  std::uint32_t count_ = 0;  // Of blocks_, those of this execution.
  std::vector<std::uint32_t> freed_;
};

}  // namespace linsift::scheduler
