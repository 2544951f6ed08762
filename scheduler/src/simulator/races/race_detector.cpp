#include "races/race_detector.h"

#include <algorithm>

#include "races/sanitizer.h"

namespace linsift::scheduler {
namespace {

void join(std::array<std::uint32_t, kMaxThreads>& clock,
          const std::array<std::uint32_t, kMaxThreads>& other) {
  for (int thread = 0; thread < kMaxThreads; ++thread) {
    clock[thread] = std::max(clock[thread], other[thread]);
  }
}

}  // namespace

void RaceDetector::reset(Pass pass) {
  pass_ = pass;
  accesses_ = 0;
  if (pass != Pass::kTrySuspects) suspects_.clear();
  if (pass != Pass::kFindSuspects) return;
  clocks_ = {};
  released_.clear();
  words_.clear();
  cells_.resize(1);
}

void RaceDetector::acquire(int thread, std::uintptr_t key) {
  sanitizer::acquire(key);
  if (pass_ == Pass::kFindSuspects) join(clocks_[thread], released_[key]);
}

void RaceDetector::release(int thread, std::uintptr_t key) {
  sanitizer::release(key);
  if (pass_ != Pass::kFindSuspects) return;
  ++clocks_[thread][thread];
  join(released_[key], clocks_[thread]);
}

void RaceDetector::access(int thread, const Access& access, std::uintptr_t site) {
  ++accesses_;
  if (pass_ == Pass::kTrySuspects && !suspects_.contains(accesses_)) return;
  const bool writes = !only_reads(access.kind);
  const bool atomic = is_atomic(access.kind);
  (atomic ? sanitizer::atomic_access : sanitizer::plain_access)(access.address, access.size, writes,
                                                                site);
  if (pass_ != Pass::kFindSuspects) return;
  const std::uintptr_t end = access.address + access.size;
  for (std::uintptr_t at = access.address; at < end; at = at / 8 * 8 + 8) {
    const auto count = std::min<std::uintptr_t>(end - at, 8);
    const auto bytes = static_cast<std::uint8_t>(((1U << count) - 1) << at % 8);
    compare(at / 8, {accesses_, clocks_[thread][thread] + 1, 0, thread, bytes, writes, atomic});
  }
}

void RaceDetector::compare(std::uintptr_t word, Cell cell) {
  std::uint32_t& first = words_[word];
  Cell* same = nullptr;
  for (std::uint32_t index = first; index != 0; index = cells_[index].next) {
    Cell& other = cells_[index];
    if (other.thread == cell.thread) {
      if (other.bytes == cell.bytes && other.writes == cell.writes && other.atomic == cell.atomic) {
        same = &other;
      }
    } else if ((other.bytes & cell.bytes) != 0 && (other.writes || cell.writes) &&
               !(other.atomic && cell.atomic) && other.tick > clocks_[cell.thread][other.thread]) {
      suspects_.insert({other.number, cell.number});
    }
  }
  cell.next = same != nullptr ? same->next : std::exchange(first, cells_.size());
  (same != nullptr ? *same : cells_.emplace_back()) = cell;
}

}  // namespace linsift::scheduler
