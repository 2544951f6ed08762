// Every answer that the model can give one operation, over all orders of those around it.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "decide/slice.h"
#include "linsift/value.h"

namespace linsift::checker {

// What the operation at `position` answers after each legal order of others that may come before
// it. Some of them may leave the rest of the slice illegal. Nothing if there are too many orders.
std::optional<std::vector<Value>> all_answers(const Slice& slice, std::uint32_t position);

}  // namespace linsift::checker
