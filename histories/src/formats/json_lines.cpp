// Turns JSON objects into operations.
#include "formats/json_lines.h"

#include <algorithm>
#include <array>
#include <bit>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "formats/bad_input.h"
#include "formats/plain_record.h"
#include "text/escape.h"
#include "text/view.h"

namespace linsift::histories {
namespace {

using Element = simdjson::dom::element;

constexpr std::uint32_t kAmbiguous = UINT32_MAX;

// The first three are required.
enum Field : unsigned { kThread, kOp, kCall, kReturn, kArgs, kResult, kRare };
constexpr std::array<std::string_view, kRare> kKeys = {"thread", "op",   "call",
                                                       "return", "args", "result"};

constexpr std::array<std::string_view, 5> kRareKeys = {"may_fail", "unchecked", "blocked", "id",
                                                       "after"};

Field field_of(std::string_view key) {
  if (key == kKeys[kThread]) return kThread;
  if (key == kKeys[kOp]) return kOp;
  if (key == kKeys[kCall]) return kCall;
  if (key == kKeys[kReturn]) return kReturn;
  if (key == kKeys[kArgs]) return kArgs;
  return key == kKeys[kResult] ? kResult : kRare;
}

[[noreturn]] void refuse(std::string_view key, const char* wanted, Element found) {
  throw BadInput(absl::StrCat("\"", view(key), "\" must be ", wanted, ", not ",
                              abbreviated(simdjson::minify(found))));
}

template <class T>
T expect(std::string_view key, const char* wanted, Element value) {
  T result{};
  if (value.get(result) != simdjson::SUCCESS) refuse(key, wanted, value);
  return result;
}

// Writers whose numbers are doubles, JavaScript's among them, put 64-bit integers in strings.
std::int64_t time_of(std::string_view key, Element value) {
  std::int64_t time = 0;
  if (value.get(time) == simdjson::SUCCESS) return time;
  if (value.type() == simdjson::dom::element_type::DOUBLE) return json_value(value).as_integer();
  std::string_view text;
  if (value.get(text) == simdjson::SUCCESS && absl::SimpleAtoi(view(text), &time)) return time;
  refuse(key, "a signed 64-bit integer", value);
}

std::uint32_t name_of(Element value, Builder& builder) {
  std::string_view text;
  if (value.get(text) == simdjson::SUCCESS) return builder.name(text);
  const Value bytes = json_value(value);
  if (bytes.kind() != Value::Kind::kString) refuse("op", "a string", value);
  return builder.name(bytes.as_string());
}

}  // namespace

void JsonLinesRecords::add(simdjson::dom::object record) {
  Operation& operation = builder_.add();
  operation.pending = true;
  unsigned seen = 0;
  bool names_return = false;
  std::string unknown_keys;
  for (const auto [key, value] : record) {
    const Field field = field_of(key);
    if (field == kRare && key == "linsift_history") {
      builder_.file().history.operations.pop_back();
      return add_header(record);
    }
    names_return |= field == kReturn;
    if (field == kRare && !names_return && std::ranges::count(kRareKeys, key) == 0 &&
        unknown_keys.size() < kQuoted) {
      absl::StrAppend(&unknown_keys, unknown_keys.empty() ? "\"" : ", \"", abbreviated(key), "\"");
    }
    if (value.is_null()) continue;
    if (field != kRare && (seen >> field & 1) != 0) {
      throw BadInput(absl::StrCat("\"", view(key), "\" appears twice"));
    }
    seen |= 1U << field;
    switch (field) {
      case kThread:
        operation.thread = builder_.thread(json_value(value));
        break;
      case kOp:
        operation.name = name_of(value, builder_);
        break;
      case kCall:
        operation.call = time_of(key, value);
        break;
      case kReturn:
        operation.ret = time_of(key, value);
        operation.pending = false;
        break;
      case kArgs:
        args_.clear();
        for (const Element item : expect<simdjson::dom::array>(key, "an array", value)) {
          args_.push_back(json_value(item));
        }
        operation.args = Arguments(args_);
        break;
      case kResult:
        operation.result = json_value(value);
        break;
      case kRare:
        add_rare_field(key, value, operation);
        break;
    }
  }
  if (const int missing = std::countr_one(seen); missing <= static_cast<int>(kCall)) {
    throw BadInput(absl::StrCat("the operation has no \"", view(kKeys[missing]), "\""));
  }
  if (operation.pending) check_pending(operation, names_return ? "" : unknown_keys);
}

// A misspelt "return" would leave the result unchecked, and the history would pass.
void JsonLinesRecords::check_pending(const Operation& operation, const std::string& unknown_keys) {
  const bool has_result = !operation.result.is_null();
  if (has_result && !unknown_keys.empty()) {
    throw BadInput(
        absl::StrCat("the operation has a result but no \"return\", and the unknown key ",
                     unknown_keys, ": is that a misspelling?"));
  }
  if ((!has_result && unknown_keys.empty()) || std::exchange(warned_[has_result], true)) return;
  builder_.file().warnings.push_back(absl::StrCat(
      "the operation on line ", operation.line, " has no \"return\", so it is pending",
      has_result ? " and its result is not checked" : "; it has the unknown key ", unknown_keys));
}

void JsonLinesRecords::add_plain_records(Input& input) {
  while (input.skip_separators()) {
    PlainRecord record;
    const std::size_t length = scan_plain_record(input.window().data(), record);
    if (length == 0) return;
    Operation& operation = builder_.add();
    if (record.arity != 0) operation.args = Arguments(std::span(record.args).first(record.arity));
    operation.result = std::move(record.result);
    operation.call = record.call;
    operation.ret = record.ret;
    operation.thread = builder_.thread(record.thread);
    operation.name = builder_.name(record.op);
    operation.pending = !record.returned;
    if (operation.pending) check_pending(operation, "");
    input.skip_within_line(length);
  }
}

void JsonLinesRecords::add_rare_field(std::string_view key, Element value, Operation& operation) {
  const auto index = static_cast<std::uint32_t>(builder_.file().history.operations.size() - 1);
  if (key == "may_fail") {
    operation.may_fail = expect<bool>(key, "true or false", value);
  } else if (key == "unchecked") {
    operation.unchecked = expect<bool>(key, "true or false", value);
  } else if (key == "blocked") {
    operation.blocked = expect<bool>(key, "true or false", value);
  } else if (key == "id") {
    // Ids that no "after" names may be anything, repeats included.
    const auto [entry, is_new] = ids_.try_emplace(json_value(value), index);
    if (!is_new) entry->second = kAmbiguous;
  } else if (key == "after") {
    for (const Element id : expect<simdjson::dom::array>(key, "an array of ids", value)) {
      afters_.emplace_back(json_value(id), index);
    }
  }
}

void JsonLinesRecords::add_header(simdjson::dom::object record) {
  if (has_header_) throw BadInput("a second header: a file holds one history");
  has_header_ = true;
  Header& header = builder_.file().header;
  for (const auto [key, value] : record) {
    if (key == "linsift_history") {
      if (json_value(value) != Value(1))
        refuse(key, "1, the version that this release reads", value);
    } else if (key == "init") {
      header.init = json_value(value);
    } else if (key == "model" && !value.is_null()) {
      header.model = expect<std::string_view>(key, "a string", value);
    } else if (key == "requires" && !value.is_null()) {
      for (const Element item : expect<simdjson::dom::array>(key, "an array of names", value)) {
        const auto name = expect<std::string_view>(key, "an array of names", item);
        if (name != "after" && name != "may_fail" && name != "unchecked" && name != "blocked" &&
            name != "init" && name != "id") {
          throw BadInput(absl::StrCat("the file requires \"", abbreviated(name),
                                      "\", which this release does not understand"));
        }
      }
    }
  }
}

void JsonLinesRecords::finish() {
  History& history = builder_.file().history;
  for (const auto& [id, index] : afters_) {
    const auto found = ids_.find(id);
    if (found == ids_.end() || found->second == kAmbiguous) {
      throw BadInput(
          absl::StrCat("\"after\" names ", abbreviated(to_string(id)), ", which is the id of ",
                       found == ids_.end() ? "no operation" : "several operations"),
          history.operations[index].line);
    }
    history.edges.push_back({found->second, index});
  }
}

}  // namespace linsift::histories
