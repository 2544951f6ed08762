// The gate: how translated code calls C++ with every register, flag and the red zone kept.
//
// To an unwinder or a debugger it looks like a call made by the original instruction.
#pragma once

#include <array>
#include <cstdint>

namespace linsift::scheduler::machine {

inline constexpr int kRedZone = 128;

// What the gate keeps on the stack, and restores as the handler leaves it.
struct GateFrame {
  // The order is that of their numbers in machine code. Changing kRsp has no effect.
  enum Register : std::uint8_t {
    kRax,
    kRcx,
    kRdx,
    kRbx,
    kRsp,
    kRbp,
    kRsi,
    kRdi,
    kR8,
    kR9,
    kR10,
    kR11
  };

  std::array<std::uint64_t, 16> registers;
  std::uintptr_t unwinds_to;
  std::uint64_t flags;
  std::uintptr_t resumes_at;
};

// A caller steps over the red zone, calls, and follows the call with a 7-byte `nop` whose
// displacement leads from there to `record`. The record's first word is the address to unwind to.
using GateHandler = void (*)(GateFrame& frame, const void* record);

struct Gates {
  std::uintptr_t always = 0;
  std::uintptr_t while_observing = 0;  // Returns at once unless the flag is set.
};

// Answers null addresses if the processor cannot save its vector registers with xsave.
Gates open_gates(GateHandler handler, const bool* observing);

}  // namespace linsift::scheduler::machine
