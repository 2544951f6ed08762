// What every way in has in common: from flags to printed results and an exit code.
#pragma once

#include <span>

#include "api/present.h"
#include "scenario/definition.h"

namespace linsift::checker {

// Flags choose among the `offered` tests. A regression is for one of `all`.
int run_command(std::span<const char* const> words, std::span<const Definition* const> all,
                std::span<const Definition* const> offered, const Launch& launch);

}  // namespace linsift::checker
