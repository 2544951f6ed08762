// Values and operations as text. to_string(Value) is declared in linsift/value.h.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "linsift/history.h"

namespace linsift::histories {

// Appends to_string(value): JSON that parse_value() reads back to an equal value.
void append_json(std::string& out, const Value& value);

// What two spellings of a built-in operation have in common: "PushBack", "push-back" and
// "PUSH_BACK" all give "pushback".
std::string folded_name(std::string_view name);

// `push(1)` or `put("a", 2)`. Safe for a terminal, like all text made here.
std::string call_text(std::string_view name, std::span<const Value> args);

// The same, with very long values abbreviated.
std::string call_text(const History& history, const Operation& operation);

// The result, abbreviated. A history does not tell void from an empty result, so null is "null"
// unless the name is of an operation that usually gives nothing (push, write, put...): then "".
std::string result_text(const History& history, const Operation& operation);

// `push(1)`, `pop() -> 3`, `pop() -> null`, `pop() pending` or `pop() blocked`.
std::string operation_text(const History& history, const Operation& operation);

}  // namespace linsift::histories
