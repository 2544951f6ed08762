// Escaping, over one walk through the characters of text that need not be UTF-8.
#include "text/escape.h"

#include <algorithm>
#include <bit>
#include <cstdint>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "text/view.h"

namespace linsift::histories {
namespace {

// A code point, or one byte that begins no valid sequence.
struct Character {
  std::string_view bytes;
  std::uint32_t code = 0;
  bool valid = true;

  // Whether a terminal would act on it, or reorder the line around it.
  bool is_control() const {
    return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069);
  }
};

Character take(std::string_view& text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  const auto length = static_cast<std::size_t>(std::countl_one(lead));
  Character character{text.substr(0, 1), lead, length == 0};
  if (length >= 2 && length <= 4 && length <= text.size()) {
    constexpr std::uint32_t kShortest[] = {0x80, 0x800, 0x10000};
    std::uint32_t code = lead & (0x7fU >> length);
    bool continued = true;
    for (const char byte : text.substr(1, length - 1)) {
      continued &= (byte & 0xc0) == 0x80;
      code = code << 6 | (byte & 0x3f);
    }
    if (continued && code >= kShortest[length - 2] && code <= 0x10ffff && code >> 11 != 0x1b) {
      character = {text.substr(0, length), code, true};
    }
  }
  text.remove_prefix(character.bytes.size());
  return character;
}

void append_printable(std::string& out, const Character& character) {
  if (character.valid && !character.is_control()) {
    out += character.bytes;
  } else if (character.bytes.size() == 1) {
    out += absl::CHexEscape(view(character.bytes));
  } else {
    absl::StrAppendFormat(&out, "\\u%04x", character.code);
  }
}

void append_escaped(std::string& out, const Character& character) {
  constexpr std::string_view kPlain = "\"\\\n\r\t";
  constexpr std::string_view kEscaped = "\"\\nrt";
  if (const std::size_t at = kPlain.find(character.bytes[0]); at != std::string_view::npos) {
    out += {'\\', kEscaped[at]};
  } else if (!character.valid || character.is_control()) {
    absl::StrAppendFormat(&out, "\\u%04x", character.code);
  } else {
    out += character.bytes;
  }
}

bool is_utf8(std::string_view text) {
  while (!text.empty()) {
    if (!take(text).valid) return false;
  }
  return true;
}

// The main blocks of Unicode's combining marks and of its East Asian wide characters and emoji.
std::size_t columns(std::uint32_t code) {
  const auto in = [code](std::uint32_t low, std::uint32_t high) {
    return code >= low && code <= high;
  };
  if (in(0x300, 0x36f) || in(0x200b, 0x200f) || in(0xfe00, 0xfe0f)) return 0;
  const bool wide = in(0x1100, 0x115f) || in(0x2e80, 0xa4cf) || in(0xac00, 0xd7a3) ||
                    in(0xf900, 0xfaff) || in(0xff00, 0xff60) || in(0x1f300, 0x1faff) ||
                    in(0x20000, 0x3fffd);
  return wide ? 2 : 1;
}

}  // namespace

std::string printable(std::string_view text) { return abbreviated(text, std::string_view::npos); }

std::string abbreviated(std::string_view text, std::size_t limit) {
  std::string out;
  for (std::size_t count = 0; !text.empty(); ++count) {
    if (count == limit) return out + "...";
    append_printable(out, take(text));
  }
  return out;
}

std::string shell_quote(std::string_view text) {
  const auto is_bare = [](char c) {
    return absl::ascii_isalnum(c) || absl::StrContains("_-+=.,/:@%", c);
  };
  if (!text.empty() && std::all_of(text.begin(), text.end(), is_bare)) return std::string(text);
  if (printable(text) != text) return absl::StrCat("$'", absl::CEscape(view(text)), "'");
  return absl::StrCat("'", absl::StrReplaceAll(view(text), {{"'", "'\\''"}}), "'");
}

std::string json_string(std::string_view text) {
  std::string out = "\"";
  while (!text.empty()) {
    const Character character = take(text);
    if (character.valid) {
      append_escaped(out, character);
    } else {
      absl::StrAppendFormat(&out, "\\\\x%02x", character.code);
    }
  }
  out += '"';
  return out;
}

std::string without_workflow_commands(std::string_view lines) {
  std::string out;
  // The runner trims Unicode's spaces too, so only visible ASCII ends a line's start.
  bool at_start = true;
  for (; !lines.empty(); lines.remove_prefix(1)) {
    if ((at_start && lines.starts_with("::")) || lines.starts_with("##[")) {
      absl::StrAppendFormat(&out, "\\u%04x", lines[0]);
    } else {
      out += lines[0];
    }
    at_start = lines[0] == '\n' || lines[0] == '\r' || (at_start && !absl::ascii_isgraph(lines[0]));
  }
  return out;
}

std::size_t display_width(std::string_view text) {
  std::size_t width = 0;
  while (!text.empty()) width += columns(take(text).code);
  return width;
}

void append_lossless_json(std::string& out, std::string_view text) {
  if (is_utf8(text)) {
    out += json_string(text);
    return;
  }
  out += R"({"bytes":")";
  for (std::size_t i = 0; i < text.size(); ++i) {
    std::string_view byte = text.substr(i, 1);
    append_escaped(out, take(byte));
  }
  out += "\"}";
}

void append_utf8(std::string& out, char32_t code) {
  const int trailing = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
  const std::uint32_t marker = trailing == 0 ? 0 : 0xff80U >> trailing;
  out += static_cast<char>(marker | code >> (6 * trailing));
  for (int i = trailing - 1; i >= 0; --i) out += static_cast<char>(0x80 | (code >> (6 * i) & 0x3f));
}

}  // namespace linsift::histories
