// Writes values and operations as text.
#include "text/value_text.h"

#include <algorithm>
#include <array>
#include <ostream>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "text/escape.h"

namespace linsift {
namespace histories {
namespace {

constexpr std::size_t kLongest = 100;

void append_joined(std::string& out, std::span<const Value> values, std::string_view separator) {
  for (const Value& value : values) {
    if (&value != values.data()) out += separator;
    append_json(out, value);
  }
}

bool usually_gives_nothing(std::string_view name) {
  constexpr std::array kStems = {"push",    "enq",     "write", "put",   "append", "store", "send",
                                 "acquire", "release", "lock",  "clear", "close",  "txn"};
  return std::any_of(kStems.begin(), kStems.end(), [folded = folded_name(name)](const char* stem) {
    return folded.find(stem) != std::string_view::npos;
  });
}

}  // namespace

void append_json(std::string& out, const Value& value) {
  switch (value.kind()) {
    case Value::Kind::kNull:
      out += "null";
      break;
    case Value::Kind::kBool:
      out += value.as_bool() ? "true" : "false";
      break;
    case Value::Kind::kInteger:
      absl::StrAppend(&out, value.as_integer());
      break;
    case Value::Kind::kString:
      append_lossless_json(out, value.as_string());
      break;
    case Value::Kind::kList:
      out += '[';
      append_joined(out, value.as_list(), ",");
      out += ']';
      break;
  }
}

std::string folded_name(std::string_view name) {
  std::string folded;
  for (const char c : name) {
    if (c != '_' && c != '-') folded += absl::ascii_tolower(c);
  }
  return folded;
}

std::string call_text(std::string_view name, std::span<const Value> args) {
  std::string out = printable(name) + "(";
  append_joined(out, args, ", ");
  out += ')';
  return out;
}

std::string call_text(const History& history, const Operation& operation) {
  return abbreviated(call_text(history.name_of(operation), operation.args.span()), kLongest);
}

std::string result_text(const History& history, const Operation& operation) {
  if (operation.result.is_null() && usually_gives_nothing(history.name_of(operation))) return "";
  return abbreviated(to_string(operation.result), kLongest);
}

std::string operation_text(const History& history, const Operation& operation) {
  const std::string call = call_text(history, operation);
  if (operation.pending) return call + (operation.blocked ? " blocked" : " pending");
  const std::string result = result_text(history, operation);
  return result.empty() ? call : absl::StrCat(call, " -> ", result);
}

}  // namespace histories

std::string to_string(const Value& value) {
  std::string out;
  histories::append_json(out, value);
  return out;
}

std::ostream& operator<<(std::ostream& out, const Value& value) { return out << to_string(value); }

}  // namespace linsift
