// Memo: the configurations from which the search need not go on. A hit compares whole keys.
//
// Entries are kept by level, in segments, and those far from where the search is are forgotten when
// memory runs short. That can cost time, but never an answer.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "models/hash_index.h"
#include "models/machine.h"

namespace linsift::checker {

// "At least `count` calls of this class of pending calls are used up."
struct Usage {
  std::uint32_t group = 0;
  std::uint32_t count = 0;
};

class Memo {
 public:
  struct Key {
    std::uint32_t level = 0;
    std::span<const std::uint64_t> open;
    State state = 0;
    std::uint64_t scope = 0;  // 0 for an entry that holds throughout the search.
  };

  void clear();

  // Records that `key` leads nowhere whenever all of `conditions` hold.
  void insert(const Key& key, std::span<const Usage> conditions);

  // Whether `key` has an entry whose conditions hold under `used`, the usage of each class. If so,
  // they are appended to `reasons`.
  bool rules_out(const Key& key, std::span<const std::uint32_t> used,
                 std::vector<Usage>& reasons) const {
    return key.level / kLevelsPerSegment < segments_in_use_ && look_up(key, used, reasons);
  }

  // Forgets the segments far from `level`. Each is spared the second time, so that the search
  // cannot go over the same ground for ever.
  void forget_far_from(std::uint32_t level);

  std::size_t bytes() const { return bytes_; }

 private:
  static constexpr std::uint32_t kLevelsPerSegment = 256;

  // A record is: state, scope, level and condition count, the open slots, the conditions.
  struct Segment {
    std::size_t bytes() const { return budgeted_bytes(records) + index.bytes(); }
    std::vector<std::uint64_t> records;
    HashIndex index;
    bool forgotten = false;
  };

  static std::uint64_t hash_of(const Key& key);
  bool look_up(const Key& key, std::span<const std::uint32_t> used,
               std::vector<Usage>& reasons) const;

  std::vector<Segment> segments_;
  std::size_t segments_in_use_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace linsift::checker
