// Makes users' text, which may be any bytes, stay text in a terminal, a command or JSON.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace linsift::histories {

// On one line, safe for a terminal: control characters (C0, C1, direction overrides) and bytes that
// are not UTF-8 become \n, \t, \x1b or \u202e. The result is valid UTF-8.
std::string printable(std::string_view text);

// printable(text), cut to about `limit` characters and ended with "..." if it was longer.
std::string abbreviated(std::string_view text, std::size_t limit = 60);

// One word of a shell command: bare if it can be, else in '...', or in $'...' if not printable.
std::string shell_quote(std::string_view text);

// A JSON string, quotes included, that any parser accepts and that is safe for a terminal. A byte
// that is not UTF-8 becomes the four characters \xff; to_string(Value) is the lossless form.
std::string json_string(std::string_view text);

// Lines of output in which GitHub's runner finds no workflow command: it looks for "::" at the
// start of a line, and for "##[" anywhere. One character of each becomes an escape that JSON has
// too.
std::string without_workflow_commands(std::string_view lines);

// The terminal columns that printable text takes, whatever the locale.
std::size_t display_width(std::string_view text);

// Appends `text` as JSON that parses back to the same bytes: a string if it is UTF-8, otherwise
// {"bytes":"..."} with one code point per byte.
void append_lossless_json(std::string& out, std::string_view text);

// Appends a code point as UTF-8.
void append_utf8(std::string& out, char32_t code);

}  // namespace linsift::histories
