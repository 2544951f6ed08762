// Buffers a Source.
#include "formats/input.h"

#include <cstring>
#include <utility>

#include "absl/strings/str_cat.h"
#include "formats/bad_input.h"
#include "formats/limits.h"

namespace linsift::histories {

Input::Input(Source source) : source_(std::move(source)), buffer_((1 << 16) + kPadding) {}

bool Input::more() {
  if (exhausted_) return false;
  const std::size_t kept = end_ - begin_;
  if (kept > kMaxRecordBytes) {
    throw BadInput(absl::StrCat("a line or record is longer than the limit of ",
                                kMaxRecordBytes >> 20, " MiB"));
  }
  std::memmove(buffer_.data(), buffer_.data() + begin_, kept);
  begin_ = 0;
  end_ = kept;
  // Doubling keeps linear the callers that scan the window afresh each time.
  buffer_.resize(std::max(buffer_.size(), std::min(2 * kept, kMaxRecordBytes + 1) + kPadding));
  const std::size_t count = source_({buffer_.data() + kept, buffer_.size() - kPadding - kept});
  end_ += count;
  buffer_[end_] = '\0';
  fetched_ += count;
  exhausted_ = count == 0;
  return !exhausted_;
}

std::string_view Input::peek_line() {
  std::size_t end = 0;
  while (peek(end).value_or('\n') != '\n' && buffer_[begin_ + end] != '\r') ++end;
  return window().substr(0, end);
}

std::optional<char> Input::skip_separators() {
  for (;;) {
    const std::optional<char> next = peek();
    if (!next) return next;
    if (next == '\n') {
      ++line_;
      ++begin_;
    } else if (*next == ' ' || *next == ',' || *next == '\t' || *next == '\r' || *next == '\f') {
      ++begin_;
    } else if (next == '\xef' && peek(1) == '\xbb' && peek(2) == '\xbf') {
      begin_ += 3;
    } else if ((next == '/' && peek(1) == '/') || (next == '#' && peek(1) == ' ')) {
      const std::size_t comment = peek_line().size();
      begin_ += comment;
    } else {
      return next;
    }
  }
}

}  // namespace linsift::histories
