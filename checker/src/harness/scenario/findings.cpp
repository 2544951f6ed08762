#include "scenario/findings.h"

#include <algorithm>
#include <array>

namespace linsift::checker {
namespace {

constexpr std::array<std::string_view, 11> kKindNames = {
    "not-linearizable", "data-race", "deadlock",       "livelock",    "crash",      "assertion",
    "exception",        "invariant", "use-after-free", "double-free", "obstruction"};

}  // namespace

std::string_view name_of(FailureKind kind) { return kKindNames[static_cast<std::size_t>(kind)]; }

std::optional<FailureKind> failure_kind_named(std::string_view name) {
  const auto* const found = std::ranges::find(kKindNames, name);
  if (found == kKindNames.end()) return std::nullopt;
  return static_cast<FailureKind>(found - kKindNames.begin());
}

std::string grouped(std::uint64_t number) {
  std::string text = std::to_string(number);
  for (std::size_t end = text.size(); end > 3; end -= 3) text.insert(end - 3, ",");
  return text;
}

std::string counted(std::uint64_t number, std::string_view noun) {
  return grouped(number) + " " + std::string(noun) + (number == 1 ? "" : "s");
}

}  // namespace linsift::checker
