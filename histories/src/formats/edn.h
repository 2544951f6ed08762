// EdnParser: extensible data notation (edn-format.org), and what else Clojure prints in histories.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "formats/input.h"
#include "linsift/value.h"

namespace linsift::histories {

// It looks ahead in an Input without skipping, so a message cites the line where the record starts,
// and a record is bounded by the Input's limit. Everything throws BadInput.
class EdnParser {
 public:
  explicit EdnParser(Input& input) : input_(input) {}

  // Passes white space, comments, discarded forms and tags, and gives the byte after them.
  std::optional<char> next(std::size_t depth = 0);
  // Passes that byte.
  void advance() { ++offset_; }
  // How many bytes have been passed.
  std::size_t offset() const { return offset_; }
  // Whether the next byte is `closer`, which is then passed. The input must not end first.
  bool closes(char closer, std::size_t depth = 0);

  // Keywords, symbols and characters become strings; lists, vectors, sets and maps become lists.
  Value value(std::size_t depth = 0);
  // The same, for a keyword, without allocating. Other forms are passed, and give nothing.
  std::string_view key();
  // Why some number that value() met has no Value, if so; null stood in for it. Asking clears it.
  std::optional<std::string> take_complaint();

  // Whether value() has met a set. Asking clears it.
  bool take_saw_set() { return std::exchange(saw_set_, false); }

  // Skips in the Input all that has been passed.
  void commit();

 private:
  std::string_view token();
  Value atom(std::string_view text);
  Value number(std::string_view text);
  Value string();
  char32_t code_unit();
  Value collection(char closer, bool is_set, std::size_t depth);

  Input& input_;
  std::size_t offset_ = 0;
  std::optional<std::string> complaint_;
  bool saw_set_ = false;
};

}  // namespace linsift::histories
