// Conversions between C++ types and Value.
//
// Integers, bool, strings, and optionals, smart pointers, pairs, tuples and vectors of those
// convert by themselves. Another type V needs, in its own namespace:
//
//   linsift::Value to_value(const V&);
//   void from_value(const linsift::Value&, V&);  // Only if it is an argument.
//
// An empty optional or smart pointer is null, and a full one is its content.
#pragma once

#include <concepts>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "linsift/value.h"

namespace linsift::detail {

template <class T>
concept HasToValue = requires(const T& item) {
  { to_value(item) } -> std::convertible_to<Value>;
};
template <class T>
concept HasFromValue = std::default_initializable<T> && requires(const Value& value, T& item) {
  from_value(value, item);
};

template <class T>
concept StringLike = std::same_as<T, std::string> || std::same_as<T, std::string_view>;
template <class T>
concept CString = std::same_as<T, const char*> || std::same_as<T, char*>;

// What linsift converts by itself. Each specialisation says which of the two ways it can go.
template <class T>
struct Codec {
  static constexpr bool kEncodes = false;
  static constexpr bool kDecodes = false;
};

// Whether encode() and decode() take T. References and const are ignored; void is neither.
template <class T>
concept Encodable = HasToValue<std::decay_t<T>> || Codec<std::decay_t<T>>::kEncodes;
template <class T>
concept Decodable = HasFromValue<std::decay_t<T>> || Codec<std::decay_t<T>>::kDecodes;

template <Encodable T>
Value encode(const T& item) {
  if constexpr (HasToValue<T>) {
    return to_value(item);
  } else {
    return Codec<std::decay_t<const T>>::write(item);
  }
}

// Throws std::invalid_argument if `value` has the wrong shape or is out of T's range. A
// string_view or const char* points into `value`.
template <Decodable T>
std::decay_t<T> decode(const Value& value) {
  if constexpr (HasFromValue<std::decay_t<T>>) {
    std::decay_t<T> item{};
    from_value(value, item);
    return item;
  } else {
    return Codec<std::decay_t<T>>::read(value);
  }
}

[[noreturn]] void refuse_range(const Value& value);
// The items of a list of exactly `size`.
std::span<const Value> items_of(const Value& value, std::size_t size);

template <bool kCanEncode = true, bool kCanDecode = true>
struct Ways {
  static constexpr bool kEncodes = kCanEncode;
  static constexpr bool kDecodes = kCanDecode;
};

template <>
struct Codec<Value> : Ways<> {
  static Value write(const Value& item) { return item; }
  static Value read(const Value& value) { return value; }
};

template <class T>
requires std::same_as<T, std::nullptr_t> || std::same_as<T, std::nullopt_t>
struct Codec<T> : Ways<true, false> {
  static Value write(T) { return {}; }
};

template <std::integral T>
requires(sizeof(T) <= sizeof(std::int64_t)) struct Codec<T> : Ways<> {
  static Value write(T item) { return item; }
  static T read(const Value& value) {
    if constexpr (std::same_as<T, bool>) {
      return value.as_bool();
    } else {
      const auto item = static_cast<T>(value.as_integer());
      if (static_cast<std::int64_t>(item) != value.as_integer()) refuse_range(value);
      return item;
    }
  }
};

template <StringLike T>
struct Codec<T> : Ways<> {
  static Value write(const T& item) { return item; }
  static T read(const Value& value) { return T(value.as_string()); }
};

template <CString T>
struct Codec<T> : Ways<true, std::same_as<T, const char*>> {
  static Value write(const char* item) { return item == nullptr ? Value() : Value(item); }
  static const char* read(const Value& value) { return value.as_string().data(); }
};

template <class T>
struct Codec<std::optional<T>> : Ways<Encodable<T>, Decodable<T>> {
  static Value write(const std::optional<T>& item) {
    return item.has_value() ? detail::encode(*item) : Value();
  }
  static std::optional<T> read(const Value& value) {
    if (value.is_null()) return std::nullopt;
    return detail::decode<T>(value);
  }
};

template <class Pointer, class T, bool kOwnsByNew = true>
struct PointerCodec
    : Ways<Encodable<T> && !std::is_array_v<T>, Decodable<T> && !std::is_array_v<T> && kOwnsByNew> {
  static Value write(const Pointer& item) { return item ? detail::encode(*item) : Value(); }
  static Pointer read(const Value& value) {
    return value.is_null() ? Pointer() : Pointer(new T(detail::decode<T>(value)));
  }
};
template <class T, class Deleter>
struct Codec<std::unique_ptr<T, Deleter>>
    : PointerCodec<std::unique_ptr<T, Deleter>, T, std::same_as<Deleter, std::default_delete<T>>> {
};
template <class T>
struct Codec<std::shared_ptr<T>> : PointerCodec<std::shared_ptr<T>, T> {};

template <class T, class Allocator>
struct Codec<std::vector<T, Allocator>> : Ways<Encodable<T>, Decodable<T>> {
  static Value write(const std::vector<T, Allocator>& items) {
    std::vector<Value> values;
    values.reserve(items.size());
    for (const T& item : items) values.push_back(detail::encode(item));
    return Value::list(std::move(values));
  }
  static std::vector<T, Allocator> read(const Value& value) {
    std::vector<T, Allocator> items;
    for (const Value& item : value.as_list()) items.push_back(detail::decode<T>(item));
    return items;
  }
};

template <class Tuple, class... Parts>
struct TupleCodec : Ways<(Encodable<Parts> && ...), (Decodable<Parts> && ...)> {
  static Value write(const Tuple& item) {
    return std::apply([](const auto&... parts) { return Value::list({detail::encode(parts)...}); },
                      item);
  }
  static Tuple read(const Value& value) {
    [[maybe_unused]] auto next = items_of(value, sizeof...(Parts)).begin();
    return Tuple{detail::decode<Parts>(*next++)...};  // Braces fix the order of evaluation.
  }
};
template <class First, class Second>
struct Codec<std::pair<First, Second>> : TupleCodec<std::pair<First, Second>, First, Second> {};
template <class... Parts>
struct Codec<std::tuple<Parts...>> : TupleCodec<std::tuple<Parts...>, Parts...> {};

}  // namespace linsift::detail
