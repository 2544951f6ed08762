// A recursive-descent parser for EDN.
#include "formats/edn.h"

#include <cstdint>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "formats/bad_input.h"
#include "formats/scalars.h"
#include "text/escape.h"
#include "text/view.h"

namespace linsift::histories {
namespace {

bool is_space(char c) { return c == ' ' || c == ',' || (c >= '\t' && c <= '\r'); }

// A colour code may follow the last token of a log line.
bool ends_token(char c) {
  return is_space(c) || absl::ascii_iscntrl(c) || c == '}' || c == ']' || c == ')' || c == '{' ||
         c == '[' || c == '(' || c == '"' || c == ';';
}

[[noreturn]] void refuse_end() { throw BadInput("cut off: the input ends inside a form"); }

}  // namespace

std::optional<char> EdnParser::next(std::size_t depth) {
  if (depth > kMaxNesting) refuse_nesting();
  for (;;) {
    std::optional<char> c = input_.peek(offset_);
    const char second = c == '#' ? input_.peek(offset_ + 1).value_or('\0') : '\0';
    if (c && is_space(*c)) {
      ++offset_;
    } else if (c == ';') {
      while (c && *c != '\n' && *c != '\r') c = input_.peek(++offset_);
    } else if (second == '_') {
      offset_ += 2;
      std::optional<std::string> earlier = take_complaint();
      value(depth + 1);
      complaint_ = std::move(earlier);
    } else if (absl::ascii_isalpha(second) || second == ':') {
      token();
    } else {
      return c;
    }
  }
}

bool EdnParser::closes(char closer, std::size_t depth) {
  const std::optional<char> c = next(depth);
  if (!c) refuse_end();
  if (c == closer) ++offset_;
  return c == closer;
}

Value EdnParser::value(std::size_t depth) {
  const std::optional<char> c = next(depth);
  if (!c) refuse_end();
  switch (*c) {
    case '[':
      return collection(']', false, depth);
    case '(':
      return collection(')', false, depth);
    case '{':
      return collection('}', false, depth);
    case '"':
      return string();
    case ']':
    case ')':
    case '}':
      throw BadInput(
          absl::StrCat("not valid EDN: a value is missing or a bracket is unmatched at '",
                       std::string(1, *c), "'"));
    case '#':
      if (input_.peek(offset_ + 1) == '{') return ++offset_, collection('}', true, depth);
      if (input_.peek(offset_ + 1) == '"') return ++offset_, string();  // A regular expression.
      return atom(token());
    case '\\':
      if (!input_.peek(++offset_)) refuse_end();
      return token();
    default:
      if (absl::ascii_iscntrl(*c)) {
        throw BadInput("not valid EDN: the control character " + printable({&*c, 1}));
      }
      return atom(token());
  }
}

std::string_view EdnParser::key() {
  if (next() == ':') return token().substr(1);
  value(1);
  return {};
}

std::optional<std::string> EdnParser::take_complaint() {
  return std::exchange(complaint_, std::nullopt);
}

void EdnParser::commit() { input_.skip(std::exchange(offset_, 0)); }

// At least one byte, which the caller has seen.
std::string_view EdnParser::token() {
  const std::size_t start = offset_++;
  while (!ends_token(input_.peek(offset_).value_or(' '))) ++offset_;
  return input_.window().substr(start, offset_ - start);
}

Value EdnParser::atom(std::string_view text) {
  if (text[0] == ':') return text.substr(1);
  const bool has_sign = text.size() > 1 && (text[0] == '-' || text[0] == '+');
  if (absl::ascii_isdigit(text[has_sign ? 1 : 0])) return number(text);
  if (text == "nil") return {};
  if (text == "true" || text == "false") return text == "true";
  return text;
}

Value EdnParser::number(std::string_view text) try {
  const absl::string_view digits =
      view(text).substr(0, text.size() - (text.ends_with('N') || text.ends_with('M') ? 1 : 0));
  if (std::int64_t integer = 0; absl::SimpleAtoi(digits, &integer)) return integer;
  if (std::uint64_t large = 0; absl::SimpleAtoi(digits, &large)) return from_unsigned(large);
  if (double real = 0; absl::SimpleAtod(digits, &real)) return from_real(real);
  throw BadInput(absl::StrCat(abbreviated(text), " is not an integer"));
} catch (const BadInput& bad) {
  complaint_ = bad.what();
  return {};
}

Value EdnParser::string() {
  constexpr std::string_view kEscaped = "ntrbf";
  constexpr std::string_view kPlain = "\n\t\r\b\f";
  std::string text;
  for (++offset_;;) {
    std::optional<char> c = input_.peek(offset_++);
    if (c == '"') return text;
    const bool escaped = c == '\\';
    if (escaped) c = input_.peek(offset_++);
    if (!c) refuse_end();
    if (escaped && c == 'u') {
      char32_t code = code_unit();
      if (code >> 10 == 0x36 && input_.peek(offset_) == '\\' && input_.peek(offset_ + 1) == 'u') {
        offset_ += 2;
        code = 0x10000 + ((code & 0x3ff) << 10 | (code_unit() & 0x3ff));
      }
      append_utf8(text, code);
    } else {
      const std::size_t at = escaped ? kEscaped.find(*c) : std::string_view::npos;
      text += at == std::string_view::npos ? *c : kPlain[at];
    }
  }
}

char32_t EdnParser::code_unit() {
  if (!input_.peek(offset_ + 3)) refuse_end();
  std::uint32_t code = 0;
  if (!absl::SimpleHexAtoi(view(input_.window().substr(offset_, 4)), &code)) {
    throw BadInput("not valid EDN: \\u needs four hexadecimal digits");
  }
  offset_ += 4;
  return code;
}

Value EdnParser::collection(char closer, bool is_set, std::size_t depth) {
  const bool is_map = closer == '}' && !is_set;
  saw_set_ |= is_set;
  std::vector<Value> items;
  for (++offset_; !closes(closer, depth + 1);) {
    Value item = value(depth + 1);
    items.push_back(is_map ? Value::list({std::move(item), value(depth + 1)}) : std::move(item));
  }
  return closer == '}' ? from_unordered(std::move(items)) : Value::list(std::move(items));
}

}  // namespace linsift::histories
