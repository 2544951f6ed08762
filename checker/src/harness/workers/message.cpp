#include "workers/message.h"

#include <cstdint>

namespace linsift::checker::message {
namespace {

template <class T>
T take(std::string_view& in) {
  T item{};
  get(in, item);
  return item;
}

void put_list(std::string& out, std::span<const Value> items) {
  put(out, items.size());
  for (const Value& item : items) put(out, item);
}

}  // namespace

void put(std::string& out, const Value& value) {
  put(out, value.kind());
  switch (value.kind()) {
    case Value::Kind::kNull:
      return;
    case Value::Kind::kBool:
      return put(out, value.as_bool());
    case Value::Kind::kInteger:
      return put(out, value.as_integer());
    case Value::Kind::kString:
      put(out, value.as_string().size());
      out += value.as_string();
      return;
    case Value::Kind::kList:
      return put_list(out, value.as_list());
  }
}

void put(std::string& out, const Arguments& args) { put_list(out, args.span()); }

void get(std::string_view& in, Value& value) {
  switch (take<Value::Kind>(in)) {
    case Value::Kind::kNull:
      value = nullptr;
      return;
    case Value::Kind::kBool:
      value = take<bool>(in);
      return;
    case Value::Kind::kInteger:
      value = take<std::int64_t>(in);
      return;
    case Value::Kind::kString:
      value = take<std::string>(in);
      return;
    case Value::Kind::kList:
      value = Value::list(take<std::vector<Value>>(in));
      return;
  }
}

void get(std::string_view& in, Arguments& args) { args = Arguments(take<std::vector<Value>>(in)); }

}  // namespace linsift::checker::message
