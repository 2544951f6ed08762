// Turns the values of an invocation and its :ok into arguments and a result.
#include "formats/jepsen_values.h"

#include <algorithm>
#include <initializer_list>
#include <utility>

#include "absl/strings/str_cat.h"
#include "formats/bad_input.h"
#include "text/escape.h"
#include "text/value_text.h"

namespace linsift::histories {
namespace {

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> choices) {
  return std::find(choices.begin(), choices.end(), text) != choices.end();
}

bool is_bool(const Value& value) { return value.kind() == Value::Kind::kBool; }

Shape shape_of(std::string_view f) {
  if (is_one_of(f, {"read", "get", "dequeue", "pop", "popfront", "popback", "peek"})) {
    return Shape::kQuery;
  }
  if (is_one_of(f, {"write", "put", "append", "enqueue", "push", "pushfront", "pushback"})) {
    return Shape::kCommand;
  }
  if (f == "cas") return Shape::kSwap;
  if (is_one_of(f, {"acquire", "release"})) return Shape::kBare;
  if (is_one_of(f, {"insert", "erase"})) return Shape::kAttempt;
  if (f == "add") return Shape::kAddition;
  if (f == "drain") return Shape::kDrain;
  return f == "txn" ? Shape::kTransaction : Shape::kOther;
}

void set_arguments(Operation& operation, const Payload& payload, std::span<const Value> rest) {
  std::vector<Value> args;
  if (payload.key) args.push_back(*payload.key);
  args.insert(args.end(), rest.begin(), rest.end());
  operation.args = Arguments(args);
}

// Sets a transaction's one argument and its result. A read that saw nothing known is left out, and
// one in the argument has no value, so that models can take both literally.
void set_transaction(Operation& operation, const Payload& payload, bool literal_nil) {
  const auto refuse = [](const char* what, const Value& found) {
    throw BadInput(absl::StrCat(what, " [f key value], not ", quoted(found),
                                "; values that are [key value] need --independent"));
  };
  if (payload.value.kind() != Value::Kind::kList) refuse("a :txn must be a list of", payload.value);
  std::vector<Value> asked;
  std::vector<Value> answered;
  for (const Value& step : payload.value.as_list()) {
    if (!is_list_of(step, 3)) refuse("a step of a :txn must be", step);
    const std::span<const Value> parts = step.as_list();
    const bool is_read = is_one_of(keyword(parts[0], "f"), {"read", "r"});
    if (is_read && (operation.pending || (parts[2].is_null() && !literal_nil))) continue;
    asked.push_back(is_read ? Value::list({parts[0], parts[1], Value()}) : step);
    answered.push_back(step);
  }
  const Value steps = Value::list(std::move(asked));
  set_arguments(operation, payload, {&steps, 1});
  if (!operation.pending) operation.result = Value::list(std::move(answered));
}

}  // namespace

std::string quoted(const Value& value) { return abbreviated(to_string(value)); }

// Some converters to JSON keep a keyword's colon.
std::string_view keyword(const Value& value, const char* field) {
  if (value.is_null()) throw BadInput(absl::StrCat("the event has no :", field));
  if (value.kind() != Value::Kind::kString) {
    throw BadInput(absl::StrCat(":", field, " must be a keyword, not ", quoted(value)));
  }
  return value.as_string().substr(value.as_string().starts_with(':') ? 1 : 0);
}

Value* JepsenEvent::field(std::string_view name) {
  if (name == "process") return &process;
  if (name == "type") return &type;
  if (name == "f") return &f;
  if (name == "key") return &key;
  has_value |= name == "value";
  return name == "value" ? &value : nullptr;
}

JepsenFunction::JepsenFunction(std::string_view name, const ReadOptions& options)
    : name_(folded_name(name)),
      shape_(shape_of(name_)),
      independent_(options.independent),
      literal_nil_(options.literal_nil) {}

bool JepsenFunction::splits(const JepsenEvent& event) const {
  return event.key.is_null() && is_list_of(event.value, 2) &&
         (independent_ || is_one_of(name_, {"get", "put", "append"}));
}

Payload JepsenFunction::invocation(const JepsenEvent& event) const {
  if (event.bad_value) throw BadInput(*event.bad_value);
  if (splits(event)) return {event.value.as_list()[0], event.value.as_list()[1]};
  if (!event.key.is_null()) return {event.key, event.value};
  if (!independent_) return {std::nullopt, event.value};
  throw BadInput("with --independent a value must be [key value], not " + quoted(event.value));
}

Payload JepsenFunction::completion(const JepsenEvent& event, const Payload& invoked,
                                   std::uint32_t line) const {
  const bool has_result = shape_ == Shape::kQuery || shape_ == Shape::kOther ||
                          shape_ == Shape::kTransaction || shape_ == Shape::kDrain;
  if (shape_ == Shape::kBare || (!has_result && !event.has_value)) return invoked;
  if (!has_result && invoked.key && event.key.is_null() && !splits(event)) {
    // Without its key, the value is not the operation's: at most it says whether that succeeded.
    return {invoked.key,
            is_bool(event.value) && shape_ != Shape::kCommand ? event.value : invoked.value};
  }
  Payload payload = invocation(event);
  if (payload.key && payload.key != invoked.key) {
    throw BadInput(absl::StrCat("the key ", quoted(*payload.key),
                                " is not that of the invocation on line ", line));
  }
  payload.key = invoked.key;
  return payload;
}

bool JepsenFunction::begin(Operation& operation, const Payload& invoked) const {
  const Value& value = invoked.value;
  if (shape_ == Shape::kTransaction) {
    set_transaction(operation, invoked, false);
  } else if (shape_ == Shape::kSwap) {
    if (value.is_null()) return false;
    if (!is_list_of(value, 2)) throw BadInput("a :cas must be [old new], not " + quoted(value));
    set_arguments(operation, invoked, value.as_list());
  } else {
    const bool takes_none = shape_ == Shape::kQuery || shape_ == Shape::kBare ||
                            shape_ == Shape::kDrain || (shape_ == Shape::kOther && value.is_null());
    set_arguments(operation, invoked, {&value, takes_none ? 0U : 1U});
  }
  return true;
}

void JepsenFunction::complete(Operation& operation, const Payload& invoked,
                              Payload completed) const {
  const Value& value = completed.value;
  switch (shape_) {
    case Shape::kTransaction:
      return set_transaction(operation, completed, literal_nil_);
    case Shape::kQuery:
    case Shape::kOther:
    case Shape::kDrain:
      operation.unchecked = name_ == "read" && value.is_null() && !literal_nil_;
      operation.result = std::move(completed.value);
      return;
    case Shape::kSwap:
      operation.result = value != Value(false);
      if (begin(operation, is_list_of(value, 2) ? completed : invoked)) return;
      throw BadInput("a :cas must be [old new], not " + quoted(value));
    case Shape::kAttempt:
      operation.result = value != Value(false);
      if (!is_bool(value) && !value.is_null()) begin(operation, completed);
      return;
    case Shape::kAddition:
      operation.unchecked = true;
      if (!value.is_null()) begin(operation, completed);
      return;
    case Shape::kCommand:
    case Shape::kBare:
      begin(operation, completed);
      return;
  }
}

bool JepsenFunction::implies_keys(const JepsenEvent& event, bool is_invocation) const {
  if (!event.key.is_null() || !is_list_of(event.value, 2) || splits(event)) return false;
  const Value& inner = event.value.as_list()[1];
  switch (shape_) {
    case Shape::kQuery:
    case Shape::kBare:
    case Shape::kDrain:
      return is_invocation;
    case Shape::kSwap:
      return is_list_of(inner, 2);
    case Shape::kAttempt:
    case Shape::kOther:
      return is_invocation ? inner.is_null() : is_bool(inner);
    default:
      return false;
  }
}

}  // namespace linsift::histories
