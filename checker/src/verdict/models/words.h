// Word: a Value in 64 bits, so that models and the search compare and copy values without touching
// the heap. Two words of one table are equal exactly if their values are.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "linsift/value.h"
#include "models/hash_index.h"

namespace linsift::checker {

// Odd words are integers of 63 bits. Even ones are the constants below, or places in a table.
using Word = std::uint64_t;

inline constexpr Word kNull = 0;
inline constexpr Word kFalse = 2;
inline constexpr Word kTrue = 4;
inline constexpr Word kEmptyList = 6;
// These two are not values.
inline constexpr Word kDone = 8;  // A model's answer that null and true both match.
inline constexpr Word kAny = 10;  // A result that is not known, or not checked.

constexpr Word word_of(bool truth) { return truth ? kTrue : kFalse; }

class Words {
 public:
  Word encode(const Value& value) {
    if (value.is_null()) return kNull;
    if (value.kind() == Value::Kind::kInteger) {
      const std::int64_t number = value.as_integer();
      const Word word = static_cast<Word>(number) << 1 | 1;
      if (static_cast<std::int64_t>(word) >> 1 == number) return word;
    }
    if (value.kind() == Value::Kind::kBool) return word_of(value.as_bool());
    return encode_rest(value);
  }

  // kDone and kAny give null.
  Value decode(Word word) const {
    return (word & 1) != 0 ? Value(static_cast<std::int64_t>(word) >> 1) : decode_rest(word);
  }

  // The order of the values.
  bool less(Word a, Word b) const {
    if ((a & b & 1) != 0) return static_cast<std::int64_t>(a) < static_cast<std::int64_t>(b);
    return less_rest(a, b);
  }

  // If it is a string. Good until clear().
  std::optional<std::string_view> text(Word word) const;

  void clear() {
    values_.clear();
    index_.clear();
    heap_bytes_ = 0;
  }
  std::size_t bytes() const { return heap_bytes_ + budgeted_bytes(values_) + index_.bytes(); }

 private:
  Word encode_rest(const Value& value);
  Value decode_rest(Word word) const;
  bool less_rest(Word a, Word b) const;

  std::vector<Value> values_;
  HashIndex index_;
  std::size_t heap_bytes_ = 0;
};

}  // namespace linsift::checker
