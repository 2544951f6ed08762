// Turns plain data into bytes and back with cereal, to pass between forks of one process.
//
// cereal would have each struct list its fields, and a field left off that list would be lost in
// silence. So the fields of an aggregate are found here. It may have no base and no array.
#pragma once

#include <cereal/archives/binary.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/unordered_set.hpp>
#include <cereal/types/utility.hpp>
#include <cereal/types/variant.hpp>
#include <cereal/types/vector.hpp>
#include <sstream>

#include "linsift/history.h"
#include "linsift/value.h"

namespace linsift::checker {

template <class T>
inline constexpr bool kIsTemplate = false;
template <template <class...> class Template, class... Parts>
inline constexpr bool kIsTemplate<Template<Parts...>> = true;

// One of linsift's own structs. Templates are cereal's to handle.
template <class T>
concept PlainStruct = std::is_class_v<T> && !kIsTemplate<T> &&
                      (std::is_trivially_copyable_v<T> || std::is_aggregate_v<T>);

struct AnyField {
  template <class T>
  operator T() const;
};

template <class T, class... Fields>
constexpr std::size_t field_count() {
  if constexpr (requires { T{Fields{}..., AnyField{}}; }) {
    return field_count<T, Fields..., AnyField>();
  } else {
    return sizeof...(Fields);
  }
}

template <class T>
std::string pack(const T& item) {
  std::ostringstream bytes;
  cereal::BinaryOutputArchive{bytes}(item);
  return std::move(bytes).str();
}

// `bytes` must be what pack() made of a T.
template <class T>
T unpack(const std::string& bytes) {
  std::istringstream in(bytes);
  T item{};
  cereal::BinaryInputArchive{in}(item);
  return item;
}

}  // namespace linsift::checker

namespace cereal {

template <class Archive, linsift::checker::PlainStruct T>
void serialize(Archive& archive, T& item) {
  if constexpr (std::is_trivially_copyable_v<T>) {
    archive(binary_data(&item, sizeof item));
  } else {
    // A pointer means nothing in the other process.
    const auto carry = [&]<class Field>(Field& field) {
      if constexpr (!std::is_pointer_v<Field>) archive(field);
    };
    const auto carry_all = [&](auto&... fields) { (carry(fields), ...); };
    constexpr std::size_t kCount = linsift::checker::field_count<T>();
    static_assert(kCount <= 20);
#define LINSIFT_FIELDS(count, ...)   \
  if constexpr (kCount == (count)) { \
    auto& [__VA_ARGS__] = item;      \
    carry_all(__VA_ARGS__);          \
  }
    LINSIFT_FIELDS(1, a)
    LINSIFT_FIELDS(2, a, b)
    LINSIFT_FIELDS(3, a, b, c)
    LINSIFT_FIELDS(4, a, b, c, d)
    LINSIFT_FIELDS(5, a, b, c, d, e)
    LINSIFT_FIELDS(6, a, b, c, d, e, f)
    LINSIFT_FIELDS(7, a, b, c, d, e, f, g)
    LINSIFT_FIELDS(8, a, b, c, d, e, f, g, h)
    LINSIFT_FIELDS(9, a, b, c, d, e, f, g, h, i)
    LINSIFT_FIELDS(10, a, b, c, d, e, f, g, h, i, j)
    LINSIFT_FIELDS(11, a, b, c, d, e, f, g, h, i, j, k)
    LINSIFT_FIELDS(12, a, b, c, d, e, f, g, h, i, j, k, l)
    LINSIFT_FIELDS(13, a, b, c, d, e, f, g, h, i, j, k, l, m)
    LINSIFT_FIELDS(14, a, b, c, d, e, f, g, h, i, j, k, l, m, n)
    LINSIFT_FIELDS(15, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o)
    LINSIFT_FIELDS(16, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p)
    LINSIFT_FIELDS(17, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q)
    LINSIFT_FIELDS(18, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r)
    LINSIFT_FIELDS(19, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s)
    LINSIFT_FIELDS(20, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t)
#undef LINSIFT_FIELDS
  }
}

// The constraints keep out all that merely converts to a Value.
template <std::same_as<linsift::Value> Value>
void save(BinaryOutputArchive& archive, const Value& value) {
  using Kind = linsift::Value::Kind;
  archive(value.kind());
  if (value.kind() == Kind::kBool) archive(value.as_bool());
  if (value.kind() == Kind::kInteger) archive(value.as_integer());
  if (value.kind() == Kind::kString) archive(std::string(value.as_string()));
  if (value.kind() == Kind::kList) {
    archive(std::vector<Value>(value.as_list().begin(), value.as_list().end()));
  }
}

template <std::same_as<linsift::Value> Value>
void load(BinaryInputArchive& archive, Value& value) {
  using Kind = linsift::Value::Kind;
  const auto take = [&](auto content) { return archive(content), content; };
  const Kind kind = take(Kind());
  if (kind == Kind::kBool) value = take(false);
  if (kind == Kind::kInteger) value = take(std::int64_t());
  if (kind == Kind::kString) value = take(std::string());
  if (kind == Kind::kList) value = Value::list(take(std::vector<Value>()));
}

template <class Archive, std::same_as<linsift::Arguments> Arguments>
void serialize(Archive& archive, Arguments& args) {
  std::vector<linsift::Value> values(args.span().begin(), args.span().end());
  archive(values);
  if constexpr (Archive::is_loading::value) args = Arguments(values);
}

}  // namespace cereal
