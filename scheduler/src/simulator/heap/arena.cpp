#include "heap/arena.h"

#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "platform/linking.h"

namespace linsift::scheduler {
namespace {

constexpr std::size_t kLargeBlock = 2 * machine::kPageSize;
// Past this, dropping the pages is cheaper than writing zeros, since few of them were touched.
constexpr std::size_t kMostZeroed = std::size_t{1} << 20;
constexpr std::size_t kMostReusable = 64;

constexpr std::uintptr_t round_up(std::uintptr_t value, std::uintptr_t multiple) {
  return (value + multiple - 1) & ~(multiple - 1);
}

}  // namespace

bool Arena::map() {
  constexpr std::size_t kShare = (machine::kLargeHeap - machine::kSmallHeap) / kMaxThreads;
  for (std::size_t thread = 0; thread < small_.size(); ++thread) {
    const std::uintptr_t share = machine::kSmallHeap + thread * kShare;
    const std::uintptr_t begin = share + thread * 832;  // Staggered, to spread over cache sets.
    small_[thread] = {begin, begin, share + kShare};
  }
  large_ = {machine::kLargeHeap, machine::kLargeHeap, machine::kThreadSlots};
  index_ = static_cast<std::uint32_t*>(pointer_to(machine::kFixedEnd));
  return map_fixed(machine::kSmallHeap, large_.end - machine::kSmallHeap) &&
         map_fixed(machine::kFixedEnd, address_of(index_of(large_.end)) - machine::kFixedEnd);
}

void Arena::clear(Span& span) {
  if (span.top - span.begin > kMostZeroed) {
    const std::uintptr_t page = span.begin & ~(machine::kPageSize - 1);
    madvise(pointer_to(page), round_up(span.top - page, machine::kPageSize), MADV_DONTNEED);
  } else if (span.top != span.begin) {
    std::memset(pointer_to(span.begin), 0, span.top - span.begin);
  }
  span.top = span.begin;
}

void Arena::reset() {
  for (; used_ != 0; used_ &= used_ - 1) clear(small_[std::countr_zero(used_)]);
  clear(large_);
  count_ = 0;
  bytes_ = 0;
  freed_.clear();
}

std::size_t Arena::capacity_for(std::size_t size) {
  return round_up(std::max<std::size_t>(size, 1),
                  size >= kLargeBlock ? machine::kPageSize : kGranule);
}

Block* Arena::allocate(int thread, std::size_t size, std::size_t alignment) {
  if (std::max(size, alignment) > large_.end - large_.begin) return nullptr;
  used_ |= only(thread);
  Block* small = size < kLargeBlock ? carve(small_[thread], size, alignment, kGranule) : nullptr;
  return small != nullptr ? small : carve(large_, size, alignment, machine::kPageSize);
}

Block* Arena::carve(Span& span, std::size_t size, std::size_t alignment, std::size_t granule) {
  const std::size_t capacity = capacity_for(size);
  const std::uintptr_t address = round_up(span.top, std::max(alignment, granule));
  // The gap keeps a pointer just past one block out of the next.
  const std::uintptr_t top = address + capacity + granule;
  if (top > span.end) return nullptr;
  span.top = top;
  bytes_ += std::min(capacity, kMostZeroed);
  std::fill(index_of(address), index_of(address + capacity - 1) + 1, count_);
  if (count_ == blocks_.size()) blocks_.emplace_back();
  Block& block = blocks_[count_++];
  block = {.address = address,
           .size = static_cast<std::uint32_t>(size),
           .capacity = static_cast<std::uint32_t>(capacity)};
  return &block;
}

void Arena::free(Block& block) {
  block.freed = true;
  freed_.push_back(static_cast<std::uint32_t>(&block - blocks_.data()));
}

const std::vector<Block*>& Arena::reusable(std::size_t size, std::size_t alignment) {
  reusable_.clear();
  const std::size_t capacity = capacity_for(size);
  const std::size_t oldest = freed_.size() - std::min(freed_.size(), kMostReusable);
  for (std::size_t i = freed_.size(); i-- > oldest;) {
    Block& block = blocks_[freed_[i]];
    if (block.capacity == capacity && (block.address & (alignment - 1)) == 0) {
      reusable_.push_back(&block);
    }
  }
  return reusable_;
}

void Arena::reuse(Block& block, std::size_t size) {
  const auto listed = std::find(freed_.rbegin(), freed_.rend(), &block - blocks_.data());
  freed_.erase(std::next(listed).base());
  block.freed = false;
  block.size = static_cast<std::uint32_t>(size);
  block.owner = Block::kShared;  // Whoever knew its last life knows this one.
}

}  // namespace linsift::scheduler
