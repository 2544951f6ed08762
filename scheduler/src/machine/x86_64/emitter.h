// Emitter: writes translated code. It must lie within 2 GiB of the original.
#pragma once

#include <cstdint>
#include <new>

#include "emulation.h"

namespace linsift::scheduler::machine {

inline constexpr std::size_t kJumpSize = 5;
inline constexpr std::uint8_t kJumpOpcode = 0xe9;
inline constexpr std::uint8_t kCallOpcode = 0xe8;

class Emitter {
 public:
  // Code grows from the start of `space`, and the data that it needs from the end.
  Emitter(Range space, Gates gates);

  std::uintptr_t position() const { return code_; }
  bool has_room() const;  // For the translation of one more instruction.

  // The same instruction, here. It must not be a relative branch.
  void copy(const Instruction& instruction);
  // The same again, by way of the gate.
  void observed(const Instruction& instruction, Site site);
  // The call, pushing its original return address: so unwinders and debuggers know the frame.
  bool call(const Instruction& call);
  // These two answer a jump that is still to be aimed.
  std::uintptr_t jump();
  std::uintptr_t jump_if(const Instruction& branch);
  Site& enter_gate(const Site& site, bool always);
  void move_stack_pointer(std::int8_t by);

  // Sets the target of a 5-byte jump or call.
  static void aim(std::uintptr_t jump, std::uintptr_t target);

 private:
  void append(Bytes bytes);
  void append(std::initializer_list<std::uint8_t> opcode, std::uintptr_t relative_address);
  bool append(ZydisEncoderRequest request);
  bool append_on_copy(const Instruction& instruction);

  template <class T>
  T& keep(const T& value) {
    data_ = (data_ - sizeof(T)) & -alignof(T);
    return *new (reinterpret_cast<void*>(data_)) T(value);
  }

  std::uintptr_t code_;
  std::uintptr_t data_;
  Copy* copy_;
  const Gates* gates_;
};

}  // namespace linsift::scheduler::machine
