// Parses durations and sizes.
#include "text/quantity.h"

#include <algorithm>
#include <cmath>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "absl/time/time.h"
#include "text/escape.h"
#include "text/view.h"

namespace linsift::histories {
namespace {

std::string normalised(std::string_view text) {
  return absl::StrReplaceAll(absl::AsciiStrToLower(view(text)), {{" ", ""}});
}

}  // namespace

absl::StatusOr<std::chrono::nanoseconds> parse_duration(std::string_view text) {
  std::string typed = absl::StrReplaceAll(normalised(text), {{"min", "m"}, {"sec", "s"}});
  if (double seconds = 0; absl::SimpleAtod(typed, &seconds)) typed += 's';
  absl::Duration duration;
  if (!absl::ParseDuration(typed, &duration) || duration <= absl::ZeroDuration()) {
    return absl::InvalidArgumentError(absl::StrCat(
        "'", abbreviated(text), "' is not a duration above zero, such as 500ms, 10s, 5m or 1h"));
  }
  return absl::ToChronoNanoseconds(std::min(duration, absl::Hours(24 * 365 * 100)));
}

absl::StatusOr<std::uint64_t> parse_size(std::string_view text) {
  const std::string typed = normalised(text);
  absl::string_view number = typed;
  if (!absl::ConsumeSuffix(&number, "ib")) absl::ConsumeSuffix(&number, "b");
  const std::size_t unit =
      number.empty() ? std::string_view::npos : std::string_view("kmgt").find(number.back());
  int shift = 0;
  if (unit != std::string_view::npos) {
    number.remove_suffix(1);
    shift = 10 * static_cast<int>(unit + 1);
  }
  double count = 0;
  if (!absl::SimpleAtod(number, &count) || !(std::ldexp(count, shift) >= 1)) {
    return absl::InvalidArgumentError(
        absl::StrCat("'", abbreviated(text), "' is not a size above zero, such as 512M or 4G"));
  }
  return static_cast<std::uint64_t>(std::min(std::ldexp(count, shift), 0x1p62));
}

std::string grouped(std::uint64_t number) {
  std::string text = std::to_string(number);
  for (std::size_t end = text.size(); end > 3; end -= 3) text.insert(end - 3, ",");
  return text;
}

std::string counted(std::uint64_t number, std::string_view noun) {
  return grouped(number) + " " + std::string(noun) + (number == 1 ? "" : "s");
}

}  // namespace linsift::histories
