// The table of the values that do not fit in a word.
#include "models/words.h"

namespace linsift::checker {
namespace {

constexpr Word kFirstInTable = 16;

std::size_t heap_bytes(const Value& value) {
  constexpr std::size_t kPerBlock = 64;
  if (value.kind() == Value::Kind::kString) return kPerBlock + value.as_string().size();
  if (value.kind() != Value::Kind::kList) return 0;
  std::size_t bytes = kPerBlock;
  for (const Value& item : value.as_list()) bytes += sizeof(Value) + heap_bytes(item);
  return bytes;
}

}  // namespace

Word Words::encode_rest(const Value& value) {
  if (value.kind() == Value::Kind::kList && value.as_list().empty()) return kEmptyList;
  const std::uint64_t hash = mix(value.hash());
  const auto known = index_.find(hash, [&](std::uint32_t id) { return values_[id] == value; });
  if (known) return kFirstInTable + 2 * Word{*known};
  index_.insert(hash, values_.size());
  values_.push_back(value);
  heap_bytes_ += heap_bytes(value);
  return kFirstInTable + 2 * (values_.size() - 1);
}

Value Words::decode_rest(Word word) const {
  if (word >= kFirstInTable) return values_[(word - kFirstInTable) / 2];
  if (word == kEmptyList) return Value::list({});
  return word == kTrue || word == kFalse ? Value(word == kTrue) : Value();
}

bool Words::less_rest(Word a, Word b) const {
  if (((a | b) & 1) == 0 && a >= kFirstInTable && b >= kFirstInTable) {
    return values_[(a - kFirstInTable) / 2] < values_[(b - kFirstInTable) / 2];
  }
  return decode(a) < decode(b);
}

std::optional<std::string_view> Words::text(Word word) const {
  if ((word & 1) != 0 || word < kFirstInTable) return std::nullopt;
  const Value& value = values_[(word - kFirstInTable) / 2];
  if (value.kind() != Value::Kind::kString) return std::nullopt;
  return value.as_string();
}

}  // namespace linsift::checker
