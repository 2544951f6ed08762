// How the readers stop. Their entry points turn these into a Status.
#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>

#include "formats/limits.h"

namespace linsift::histories {

// The cause alone: the entry point adds the file and the line.
struct BadInput : std::runtime_error {
  explicit BadInput(const std::string& cause, std::uint32_t at = 0)
      : std::runtime_error(cause), line(at) {}

  std::uint32_t line;  // 0 for the line that the Input has reached.
};

// The input may be good, but reading it takes more than was allowed: of "time", or of "memory".
struct OverBudget : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// How many characters of the input a message quotes.
inline constexpr std::size_t kQuoted = 100;

[[noreturn]] inline void refuse_nesting() {
  throw BadInput("nesting is deeper than the limit of " + std::to_string(kMaxNesting) + " levels");
}

}  // namespace linsift::histories
