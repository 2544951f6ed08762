// Builds JSON text.
#include "text/json.h"

#include <cmath>

#include "absl/strings/str_format.h"
#include "text/escape.h"

namespace linsift::histories {

Json::Json(double number) {
  if (std::isfinite(number)) text_ = absl::StrFormat("%.9f", number);
}

Json::Json(std::string_view text) : text_(json_string(text)) {}

Json Json::object(std::initializer_list<std::pair<std::string_view, Json>> members) {
  Json made = raw("{}");
  for (const auto& [key, value] : members) made.set(key, value);
  return made;
}

Json Json::array(std::initializer_list<Json> items) {
  Json made = raw("[]");
  for (const Json& item : items) made.push(item);
  return made;
}

Json Json::raw(std::string text) {
  Json made;
  made.text_ = std::move(text);
  return made;
}

Json& Json::set(std::string_view key, const Json& value) {
  return append(json_string(key) + ':', value);
}

Json& Json::push(const Json& item) { return append("", item); }

Json& Json::append(std::string_view label, const Json& value) {
  const char bracket = text_.back();
  text_.pop_back();
  if (text_.size() > 1) text_ += ',';
  text_.append(label).append(value.text_) += bracket;
  return *this;
}

}  // namespace linsift::histories
