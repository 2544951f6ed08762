#include "runtime/watcher.h"

#include <sys/auxv.h>
#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <bit>

#include "linsift/random.h"
#include "races/sanitizer.h"
#include "runtime/runtime.h"

namespace linsift::scheduler {
namespace {

// Each count of a pair up to this is a feature, so that a search can climb one step at a time.
// Beyond it, only the powers of two are.
constexpr std::uint32_t kExactCounts = 16;

Feature feature_of(std::uint64_t key, std::uint32_t times = 1) {
  return Random(key + times).next() << 1 | (times > 1 ? 1 : 0);
}

// A byte for every four of the executable's, as no call of the hook is shorter.
constexpr std::uintptr_t kMostCode = std::uintptr_t{128} << 20;
constinit std::uintptr_t executable_start = 0;
constinit std::atomic<bool>* outside_marks = nullptr;

[[gnu::constructor]] void map_outside_marks() {
  executable_start = getauxval(AT_PHDR);
  void* const marks = LINSIFT_LIBC(mmap)(nullptr, kMostCode / 4, PROT_READ | PROT_WRITE,
                                         MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (marks != MAP_FAILED) outside_marks = static_cast<std::atomic<bool>*>(marks);
}

std::atomic<bool>* outside_mark_of(std::uintptr_t block) {
  const std::uintptr_t offset = block - executable_start;
  return outside_marks != nullptr && offset < kMostCode ? outside_marks + offset / 4 : nullptr;
}

}  // namespace

void note_outside(std::uintptr_t block) {
  std::atomic<bool>* const mark = outside_mark_of(block);
  if (mark != nullptr && !mark->load(std::memory_order_relaxed)) {
    mark->store(true, std::memory_order_relaxed);
  }
}

bool ran_outside(std::uintptr_t block) {
  const std::atomic<bool>* const mark = outside_mark_of(block);
  return mark != nullptr && mark->load(std::memory_order_relaxed);
}

void Watcher::reset(Watch watch) {
  watch_ = watch;
  busy_threads_ = 0;
  overlap_ = 0;
  ++execution_;
  if (!profiles()) return;
  addresses_.drain([](auto...) {});
  of_operation_.drain([](auto...) {});
}

Hits Watcher::take_hits() {
  Hits hits;
  edges_.drain([&](std::uint64_t key, const Edge& edge) {
    hits.blocks.push_back({edge.block, edge.times, (key & kOverlap) != 0 ? edge.times : 0});
  });
  exchanges_.drain(
      [&](std::uint64_t, const ExchangeHits& each) { hits.exchanges.push_back(each); });
  pairs_.drain([](auto...) {});
  return hits;
}

void Watcher::add_block(Thread& self, std::uintptr_t block) {
  const sanitizer::Unchecked unchecked;
  const std::uint64_t key = edge_key(self, block);
  self.last_block = block;
  const auto [edge, is_new] = edges_.find_or_add(key);
  edge = {block, edge.times + 1};
  if (is_new) rt.execution.features.push_back(feature_of(key));
  if (profiles() && self.operation >= 0) ++of_operation_.find_or_add(key & ~kOverlap).first;
}

void Watcher::see(const Thread& self, const Access& access, bool doubtful) {
  if (!touches_memory(access.kind)) return;
  if (profiles()) see_address(self, access);
  const bool failed = access.kind == AccessKind::kFailedCompareExchange;
  if (access.kind == AccessKind::kCompareExchange || (failed && !doubtful)) {
    see_exchange(self, !failed);
  }
  // Address randomisation leaves the offset in a page alone, so every process forgets alike.
  const std::uintptr_t stable =
      machine::is_fixed(access.address) ? access.address : access.address % machine::kPageSize;
  LastWrite& last = writes_[(stable * 0x9e3779b97f4a7c15 >> 32) % writes_.size()];
  if (last.thread != self.id && last.address == access.address && last.execution == execution_) {
    see_pair(std::rotl(last.place * 0x9e3779b97f4a7c15, 29) ^
             (self.place() + static_cast<std::uint64_t>(access.kind)) ^ (doubtful ? kOverlap : 0));
  }
  if (!only_reads(access.kind)) last = {access.address, self.place(), execution_, self.id};
}

void Watcher::see_pair(std::uint64_t key) {
  Pair* pair = pairs_.find_quickly(key);
  if (pair == nullptr) {
    const sanitizer::Unchecked unchecked;
    pair = &pairs_.find_or_add(key).first;
  }
  pair->times = std::exchange(pair->execution, execution_) == execution_ ? pair->times + 1 : 1;
  if (pair->times <= pair->most) return;
  pair->most = pair->times;
  if (pair->times > kExactCounts && !std::has_single_bit(pair->times)) return;
  const sanitizer::Unchecked unchecked;
  rt.execution.features.push_back(feature_of(Random(key).next(), pair->times));
}

void Watcher::see_exchange(const Thread& self, bool succeeded) {
  ExchangeHits* hits = exchanges_.find_quickly(self.place());
  if (hits == nullptr) {
    const sanitizer::Unchecked unchecked;
    const auto [added, is_new] = exchanges_.find_or_add(self.place());
    hits = &added;
    if (is_new) {
      const CallStack stack = self.calls.stack(self.site);
      std::copy_n(stack.begin(), std::min(stack.size(), added.stack.size()), added.stack.begin());
    }
  }
  ++(succeeded ? hits->succeeded : hits->failed);
}

// An index that wraps round may run no new code, but its address falls for once.
void Watcher::see_address(const Thread& self, const Access& access) {
  if (self.operation < 0 || !machine::in_heap(access.address)) return;
  const sanitizer::Unchecked unchecked;
  const std::uintptr_t last =
      std::exchange(addresses_.find_or_add(self.place()).first, access.address);
  const bool fell = access.address < last;
  ++of_operation_.find_or_add(Random(self.place() + (fell ? 1 : 0)).next()).first;
}

void Watcher::end_operation(int operation) {
  const sanitizer::Unchecked unchecked;
  of_operation_.drain([&](std::uint64_t key, std::uint32_t times) {
    rt.execution.profile.push_back({static_cast<std::uint32_t>(operation), times, feature_of(key)});
  });
}

}  // namespace linsift::scheduler
