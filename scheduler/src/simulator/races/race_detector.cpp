#include "races/race_detector.h"

#include <algorithm>

#include "races/sanitizer.h"

namespace linsift::scheduler {

void RaceDetector::join(VectorClock& clock, const VectorClock& other) {
  if (clock.size() < other.size()) clock.resize(other.size());
  for (std::size_t i = 0; i < other.size(); ++i) clock[i] = std::max(clock[i], other[i]);
}

RaceDetector::VectorClock& RaceDetector::clock_of(int thread) {
  while (std::ssize(clocks_) <= thread) clocks_.emplace_back(clocks_.size() + 1);
  return clocks_[thread];
}

std::uint32_t RaceDetector::known_to(int thread, int other) {
  const VectorClock& clock = clock_of(thread);
  return other < std::ssize(clock) ? clock[other] : 0;
}

void RaceDetector::reset(Pass pass) {
  pass_ = pass;
  accesses_ = 0;
  if (pass != Pass::kTrySuspects) suspects_.clear();
  if (pass != Pass::kFindSuspects) return;
  clocks_.clear();
  released_.clear();
  words_.clear();
  cells_.resize(1);
}

void RaceDetector::acquire(int thread, std::uintptr_t key) {
  sanitizer::acquire(key);
  if (pass_ == Pass::kFindSuspects) join(clock_of(thread), released_[key]);
}

void RaceDetector::release(int thread, std::uintptr_t key) {
  sanitizer::release(key);
  if (pass_ != Pass::kFindSuspects) return;
  ++clock_of(thread)[thread];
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
    compare(at / 8, {accesses_, known_to(thread, thread) + 1, 0, thread, bytes, writes, atomic});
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
               !(other.atomic && cell.atomic) && other.tick > known_to(cell.thread, other.thread)) {
      suspects_.insert({other.number, cell.number});
    }
  }
  cell.next = same != nullptr ? same->next : std::exchange(first, cells_.size());
  (same != nullptr ? *same : cells_.emplace_back()) = cell;
}

}  // namespace linsift::scheduler
