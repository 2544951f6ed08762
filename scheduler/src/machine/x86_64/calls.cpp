#include "calls.h"

#include <algorithm>
#include <cstring>

#include "code_cache.h"
#include "instruction.h"

namespace linsift::scheduler::machine {
namespace {

// The address that the four bytes at `field` give, relative to their end.
std::uintptr_t relative_to(std::uintptr_t field, const std::uint8_t* bytes) {
  std::int32_t distance = 0;
  std::memcpy(&distance, bytes, sizeof distance);
  return field + sizeof distance + distance;
}

// The slot that a stub of the linkage table jumps through, or 0 if the code is no such stub.
std::uintptr_t slot_behind(std::uintptr_t stub, Range code) {
  constexpr std::size_t kLongestStub = 11;  // endbr64; bnd jmp *slot(%rip)
  if (!code.contains(stub) || code.end - stub < kLongestStub) return 0;
  const std::vector<std::uint8_t> bytes = original_code({stub, stub + kLongestStub});
  std::size_t at = bytes[0] == 0xf3 && bytes[1] == 0x0f && bytes[2] == 0x1e ? 4 : 0;
  at += bytes[at] == 0xf2 ? 1 : 0;
  if (bytes[at] != 0xff || bytes[at + 1] != 0x25) return 0;
  return relative_to(stub + at + 2, &bytes[at + 2]);
}

void track_arguments(const Instruction& instruction, Call& call) {
  constexpr ZydisRegister kArguments[] = {ZYDIS_REGISTER_RDI, ZYDIS_REGISTER_RSI,
                                          ZYDIS_REGISTER_RDX, ZYDIS_REGISTER_RCX,
                                          ZYDIS_REGISTER_R8,  ZYDIS_REGISTER_R9};
  const auto operands = instruction.operands();
  for (const ZydisDecodedOperand& operand : operands) {
    if (operand.type != ZYDIS_OPERAND_TYPE_REGISTER ||
        (operand.actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) == 0) {
      continue;
    }
    const auto* found = std::ranges::find(kArguments, whole_register(operand.reg.value));
    if (found == std::end(kArguments)) continue;
    auto& argument = call.arguments[found - kArguments];
    argument.reset();
    if (instruction.mnemonic() == ZYDIS_MNEMONIC_MOV &&
        operands[1].type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
      argument = operands[1].imm.value.u;
    } else if (instruction.mnemonic() == ZYDIS_MNEMONIC_XOR &&
               operands[1].type == ZYDIS_OPERAND_TYPE_REGISTER &&
               operands[1].reg.value == operand.reg.value) {
      argument = 0;
    }
  }
}

}  // namespace

std::vector<Call> calls_in(Range function, Range code) {
  std::vector<Call> calls;
  Call call;
  each_instruction(function.begin, original_code(function), [&](const Instruction& instruction) {
    if (!instruction.branches()) return track_arguments(instruction, call);
    const std::uintptr_t target = instruction.target();
    call.next = instruction.next();
    call.slot = target != 0 ? slot_behind(target, code) : instruction.relative_address();
    call.target = call.slot != 0 || function.contains(target) ? 0 : target;
    if (call.slot != 0 || call.target != 0) calls.push_back(call);
    call = {};
  });
  return calls;
}

std::vector<BasicBlock> blocks_in(Range function, Range code,
                                  const std::function<bool(std::uintptr_t)>& is_hook) {
  std::vector<BasicBlock> blocks;
  // What lies between a jump and the next hook only prepares for that hook's block.
  std::uintptr_t after_jump = 0;
  each_instruction(function.begin, original_code(function), [&](const Instruction& instruction) {
    if (!instruction.branches()) return;
    const std::uintptr_t target = instruction.target();
    if (instruction.is_call() &&
        is_hook(target != 0 ? slot_behind(target, code) : instruction.relative_address())) {
      const std::uintptr_t begin = after_jump != 0 ? after_jump : instruction.address();
      blocks.push_back({blocks.empty() ? function.begin : begin, instruction.next()});
    }
    after_jump = instruction.is_call() ? 0 : instruction.next();
  });
  return blocks;
}

bool calls_through(Range function, Range code, std::span<const std::uintptr_t> slots) {
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(function.begin);
  for (std::size_t at = 1; at + 4 < function.size() + 1; ++at) {
    const bool direct = bytes[at - 1] == 0xe8;
    if (!direct && (at < 2 || bytes[at - 2] != 0xff || bytes[at - 1] != 0x15)) continue;
    const std::uintptr_t named = relative_to(function.begin + at, bytes + at);
    if (std::ranges::binary_search(slots, direct ? slot_behind(named, code) : named)) return true;
  }
  return false;
}

}  // namespace linsift::scheduler::machine
