// Input: a window on a stream of bytes, which never holds much more than one record.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "formats/source.h"

namespace linsift::histories {

class Input {
 public:
  // This many bytes past the window may be read, as simdjson does. The first of them is zero.
  static constexpr std::size_t kPadding = 64;

  explicit Input(Source source);

  // What has been read and not yet skipped. Widening it moves it.
  std::string_view window() const { return {buffer_.data() + begin_, end_ - begin_}; }
  // Widens the window; false at the end. Throws BadInput if it is past kMaxRecordBytes already.
  bool more();

  // The byte at `offset` in the window, widened as needed.
  std::optional<char> peek(std::size_t offset = 0) {
    while (offset >= end_ - begin_) {
      if (!more()) return std::nullopt;
    }
    return buffer_[begin_ + offset];
  }
  // Widens the window to the next line feed or carriage return, and gives what lies before that.
  std::string_view peek_line();

  void skip(std::size_t count) {
    const std::string_view skipped = window().substr(0, count);
    line_ += static_cast<std::uint32_t>(std::count(skipped.begin(), skipped.end(), '\n'));
    begin_ += count;
  }
  // For bytes that are known to hold no line feed.
  void skip_within_line(std::size_t count) { begin_ += count; }
  // Skips what may stand between records in any form: white space, commas, comments that start with
  // "//" or "# ", and byte order marks, which `cat` leaves in the middle. Gives the byte after
  // them.
  std::optional<char> skip_separators();

  // Where the window starts.
  std::uint32_t line() const { return line_; }
  std::uint64_t position() const { return fetched_ - (end_ - begin_); }

 private:
  Source source_;
  std::vector<char> buffer_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  std::uint64_t fetched_ = 0;
  std::uint32_t line_ = 1;
  bool exhausted_ = false;
};

}  // namespace linsift::histories
