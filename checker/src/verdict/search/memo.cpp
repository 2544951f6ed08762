// Stores and finds dead configurations.
#include "search/memo.h"

#include <bit>

namespace linsift::checker {
namespace {

constexpr std::size_t kHeader = 3;
constexpr std::size_t kSegmentsKeptEachWay = 4;

}  // namespace

void Memo::clear() {
  if (segments_in_use_ == 0) return;
  segments_.resize(1);
  segments_[0].records.clear();
  segments_[0].index.clear();
  segments_[0].forgotten = false;
  segments_in_use_ = 0;
  bytes_ = 0;
}

std::uint64_t Memo::hash_of(const Key& key) {
  std::uint64_t hash = mix(key.state + (key.scope << 40)) + key.level * 0x9e3779b97f4a7c15;
  for (const std::uint64_t word : key.open) hash = mix(hash ^ word);
  return hash;
}

void Memo::insert(const Key& key, std::span<const Usage> conditions) {
  const std::size_t number = key.level / kLevelsPerSegment;
  segments_in_use_ = std::max(segments_in_use_, number + 1);
  if (segments_.size() < segments_in_use_) segments_.resize(segments_in_use_);
  Segment& segment = segments_[number];
  std::vector<std::uint64_t>& records = segment.records;
  if (records.size() > UINT32_MAX) return;  // Past what the index can number.

  bytes_ -= segment.bytes();
  segment.index.insert(hash_of(key), records.size());
  records.push_back(key.state);
  records.push_back(key.scope);
  records.push_back(std::uint64_t{key.level} << 32 | conditions.size());
  for (const std::uint64_t word : key.open) records.push_back(word);
  for (const Usage usage : conditions) records.push_back(std::bit_cast<std::uint64_t>(usage));
  bytes_ += segment.bytes();
}

bool Memo::look_up(const Key& key, std::span<const std::uint32_t> used,
                   std::vector<Usage>& reasons) const {
  const Segment& segment = segments_[key.level / kLevelsPerSegment];
  const auto applies = [&](std::uint32_t offset) {
    const std::uint64_t* record = &segment.records[offset];
    if (record[0] != key.state || record[1] != key.scope || record[2] >> 32 != key.level) {
      return false;
    }
    const std::uint64_t* next = record + kHeader;
    for (const std::uint64_t word : key.open) {
      if (word != *next++) return false;
    }
    const std::span<const std::uint64_t> conditions(next, record[2] & UINT32_MAX);
    for (const std::uint64_t condition : conditions) {
      const auto usage = std::bit_cast<Usage>(condition);
      if (used[usage.group] < usage.count) return false;
    }
    for (const std::uint64_t each : conditions) reasons.push_back(std::bit_cast<Usage>(each));
    return true;
  };
  return segment.index.find(hash_of(key), applies).has_value();
}

void Memo::forget_far_from(std::uint32_t level) {
  const std::size_t here = level / kLevelsPerSegment;
  for (std::size_t number = 0; number < segments_in_use_; ++number) {
    Segment& segment = segments_[number];
    const std::size_t distance = std::max(number, here) - std::min(number, here);
    if (distance <= kSegmentsKeptEachWay || segment.forgotten || segment.records.empty()) continue;
    bytes_ -= segment.bytes();
    segment = Segment();
    segment.forgotten = true;
  }
}

}  // namespace linsift::checker
