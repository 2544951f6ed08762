// Disassembles one function of this process: its calls, and what it does behind the hooks' back.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace linsift::scheduler::symbols {

struct Function {
  std::uintptr_t begin = 0;
  std::uintptr_t end = 0;
};

// From the unwind tables, which a stripped program still has, or else from the symbols.
std::optional<Function> function_at(std::uintptr_t address);

struct Call {
  std::uintptr_t next = 0;    // The return address.
  std::uintptr_t target = 0;  // 0 if the loader binds it by name.
  std::string_view name;      // Mangled. Empty if stripped.
  bool is_jump = false;       // A tail call, or the way to a cold part of the same function.
  // The integer arguments that were set to constants just before.
  std::array<std::optional<std::uint64_t>, 6> arguments;
};

// An atomic, a fence, a system call, or a read of the clock or of a random number.
struct HiddenInstruction {
  std::uintptr_t next = 0;
  std::string text;  // `lock xadd`.
};

struct Body {
  bool has_entry_hook = false;
  std::vector<Call> calls;  // Those whose target is fixed.
  std::vector<HiddenInstruction> hidden;
  std::vector<std::uintptr_t> addresses_taken;
};

enum class Extent : std::uint8_t { kWhole, kUntilEntryHook };
Body disassemble(Function function, Extent extent);

}  // namespace linsift::scheduler::symbols
