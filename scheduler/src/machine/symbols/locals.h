// Finds the variables on a thread's stack, which the threads that it starts may share.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "symbols/types.h"

namespace linsift::scheduler::symbols {

struct Local {
  std::string_view name;
  std::uintptr_t address = 0;
  const Type* type = nullptr;
};

// The user's variables that were in scope, and in memory, when unwind_stack() was called.
std::vector<Local> locals_of(std::span<const std::uintptr_t> unwound);

}  // namespace linsift::scheduler::symbols
