// What a hook can learn of its caller's registers.
#pragma once

#include <cstddef>
#include <cstdint>

namespace linsift::scheduler::machine {

// The caller's stack pointer. The function that this is inlined into saves all the registers that
// its caller relies on, in the kSavedRegisters bytes below that, with the return address on top.
[[gnu::always_inline]] inline std::uintptr_t save_caller_registers() {
  __builtin_unwind_init();
  return reinterpret_cast<std::uintptr_t>(__builtin_dwarf_cfa());
}
inline constexpr std::size_t kSavedRegisters = 7 * sizeof(std::uintptr_t);

// Pointers are often stored with a tag above these bits.
inline constexpr std::uintptr_t kAddressBits = (std::uintptr_t{1} << 48) - 1;

}  // namespace linsift::scheduler::machine
