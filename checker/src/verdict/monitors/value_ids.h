// ValueIds: numbers distinct values from 0, in the order in which they are first seen.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "linsift/value.h"
#include "monitors/large_vector.h"
#include "monitors/subject.h"

namespace linsift::checker::monitors {

class ValueIds {
 public:
  // Integers up to a few times `operations`, which is what tests tend to use, need no hashing.
  explicit ValueIds(std::size_t operations)
      : direct_limit_(4 * operations + kFewest), direct_(with_capacity<Index>(direct_limit_)) {}

  Index size() const { return size_; }

  Index intern(const Value& value) {
    Index& id = slot(value);
    const bool is_new = id == kNone;
    id = std::min(id, size_);
    size_ += static_cast<Index>(is_new);
    return id;
  }

  // kNone for a value that was never interned.
  Index find(const Value& value) { return slot(value); }

  // A hint that `value` will soon be looked up. g++ drops the call unless it is inlined early.
  [[gnu::always_inline]] void prefetch(const Value& value) const {
    if (is_direct(value, direct_.size())) __builtin_prefetch(&direct_[value.hash()]);
  }

 private:
  static constexpr std::size_t kFewest = 64;

  // An integer is its own hash.
  static bool is_direct(const Value& value, std::size_t limit) {
    return value.kind() == Value::Kind::kInteger && value.hash() < limit;
  }

  Index& slot(const Value& value) {
    return is_direct(value, direct_.size()) ? direct_[value.hash()] : distant_slot(value);
  }

  [[gnu::noinline]] Index& distant_slot(const Value& value) {
    if (!is_direct(value, direct_limit_)) return hashed_.try_emplace(value, kNone).first->second;
    direct_.resize(std::min<std::size_t>(value.hash() + kFewest, direct_limit_), kNone);
    return direct_[value.hash()];
  }

  std::size_t direct_limit_;
  std::vector<Index> direct_;
  absl::flat_hash_map<Value, Index> hashed_;
  Index size_ = 0;
};

}  // namespace linsift::checker::monitors
