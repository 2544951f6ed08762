// Turns plain data into bytes and back, to pass between forks of one process.
//
// It takes trivially copyable types, Value, strings, vectors, maps, pairs, optionals, and
// aggregates of those with at most 16 fields and no base or array.
#pragma once

#include <cstddef>
#include <cstring>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "linsift/history.h"
#include "linsift/value.h"

namespace linsift::checker {
namespace message {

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

template <class T, class Visit>
void visit_fields(T& item, Visit visit) {
  constexpr std::size_t kCount = field_count<std::remove_const_t<T>>();
  static_assert(kCount >= 1 && kCount <= 16);
#define LINSIFT_FIELDS(count, ...)   \
  if constexpr (kCount == (count)) { \
    auto& [__VA_ARGS__] = item;      \
    visit(__VA_ARGS__);              \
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
#undef LINSIFT_FIELDS
}

// A pointer too is sent as its own bytes.
template <class T>
inline constexpr std::size_t kSize = sizeof(T);  // NOLINT(bugprone-sizeof-expression)

template <class T, template <class...> class Template>
inline constexpr bool kIs = false;
template <template <class...> class Template, class... Parts>
inline constexpr bool kIs<Template<Parts...>, Template> = true;

template <class T>
concept Flat = std::is_trivially_copyable_v<T>;

void put(std::string& out, const Value& value);
void put(std::string& out, const Arguments& args);
void get(std::string_view& in, Value& value);
void get(std::string_view& in, Arguments& args);

template <class T>
void put(std::string& out, const T& item) {
  if constexpr (Flat<T>) {
    out.append(reinterpret_cast<const char*>(&item), kSize<T>);
  } else if constexpr (kIs<T, std::optional>) {
    message::put(out, item.has_value());
    if (item) message::put(out, *item);
  } else if constexpr (kIs<T, std::pair>) {
    message::put(out, item.first);
    message::put(out, item.second);
  } else if constexpr (std::is_aggregate_v<T>) {
    visit_fields(item, [&](const auto&... fields) { (message::put(out, fields), ...); });
  } else {
    message::put(out, item.size());
    for (const auto& element : item) message::put(out, element);
  }
}

template <class T>
void get(std::string_view& in, T& item) {
  if constexpr (Flat<T>) {
    std::memcpy(static_cast<void*>(&item), in.data(), kSize<T>);
    in.remove_prefix(kSize<T>);
  } else if constexpr (kIs<T, std::optional>) {
    bool present = false;
    message::get(in, present);
    if (present) message::get(in, item.emplace());
  } else if constexpr (kIs<T, std::pair>) {
    message::get(in, item.first);
    message::get(in, item.second);
  } else if constexpr (std::is_aggregate_v<T>) {
    visit_fields(item, [&](auto&... fields) { (message::get(in, fields), ...); });
  } else {
    std::size_t size = 0;
    message::get(in, size);
    if constexpr (kIs<T, std::map>) {
      for (; size > 0; --size) {
        typename T::key_type key{};
        message::get(in, key);
        message::get(in, item[key]);
      }
    } else {
      item.resize(size);
      for (auto& element : item) message::get(in, element);
    }
  }
}

}  // namespace message

template <class T>
std::string pack(const T& item) {
  std::string bytes;
  message::put(bytes, item);
  return bytes;
}

// `bytes` must be what pack() made of a T.
template <class T>
T unpack(std::string_view bytes) {
  T item{};
  message::get(bytes, item);
  return item;
}

}  // namespace linsift::checker
