// Finds a call to a collection that the numbers alone rule out, in log-linear time.
#pragma once

#include <cstdint>
#include <optional>

#include "sequence/actions.h"

namespace linsift::checker {

// The position of the first call to return that gives a value more often than it can have been
// pushed by then, or that needs a size which the collection cannot have had.
std::optional<std::uint32_t> first_miscounted(const Actions& actions);

}  // namespace linsift::checker
