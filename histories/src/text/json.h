// Json: the one way in which linsift writes JSON. It holds its text, which is valid at all times:
//
//   Json run = Json::object({{"test", name}, {"lines", Json::array({3, 7})}});
//   if (failed) run.set("kind", kind);
//   print(run.text());
#pragma once

#include <concepts>
#include <functional>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace linsift::histories {

class Json {
 public:
  Json() = default;  // null
  // A template, so that no pointer is taken for a bool.
  template <std::same_as<bool> Bool>
  Json(Bool truth) : text_(truth ? "true" : "false") {}
  template <std::integral Integer>
  requires(!std::same_as<Integer, bool>) Json(Integer number) : text_(std::to_string(number)) {}
  // With nine decimals and no exponent. Null if it is not finite.
  Json(double number);
  // Any bytes: see json_string().
  Json(std::string_view text);
  Json(const std::string& text) : Json(std::string_view(text)) {}
  Json(const char* text) : Json(std::string_view(text)) {}
  template <class T>
  Json(const std::optional<T>& value) : Json(value ? Json(*value) : Json()) {}

  static Json object(std::initializer_list<std::pair<std::string_view, Json>> members = {});
  static Json array(std::initializer_list<Json> items = {});
  // An array of `project(item)` for each item.
  template <class Items, class Project = std::identity>
  static Json array_of(const Items& items, Project project = {}) {
    Json made = array();
    for (const auto& item : items) made.push(std::invoke(project, item));
    return made;
  }
  // Text that is JSON already, such as to_string(Value) or another Json's text().
  static Json raw(std::string text);

  // Appends a member to an object, which must not have that key.
  Json& set(std::string_view key, const Json& value);
  // Appends an item to an array.
  Json& push(const Json& item);

  // On one line, with no spaces.
  const std::string& text() const { return text_; }

 private:
  Json& append(std::string_view label, const Json& value);

  std::string text_ = "null";
};

}  // namespace linsift::histories
