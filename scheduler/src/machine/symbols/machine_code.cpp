// Decodes x86-64 with Zydis.
#include "symbols/machine_code.h"

#include <Zydis/Zydis.h>

#include <algorithm>
#include <cstring>
#include <span>

#include "absl/container/flat_hash_map.h"
#include "symbols/binary.h"

// The unwinder exports this, but no installed header declares it.
struct UnwindBases {
  void* text;
  void* data;
  void* function;
};
extern "C" const void* _Unwind_Find_FDE(void* address, UnwindBases* bases);

namespace linsift::scheduler::symbols {
namespace {

class Instruction {
 public:
  bool decode(std::uintptr_t address, std::size_t available) {
    static const ZydisDecoder decoder = [] {
      ZydisDecoder made;
      ZydisDecoderInit(&made, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
      return made;
    }();
    address_ = address;
    return ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, reinterpret_cast<const void*>(address),
                                               available, &decoded_, operands_));
  }

  std::uintptr_t next() const { return address_ + decoded_.length; }
  ZydisMnemonic mnemonic() const { return decoded_.mnemonic; }
  bool is_locked() const { return (decoded_.attributes & ZYDIS_ATTRIB_HAS_LOCK) != 0; }
  bool branches() const { return decoded_.meta.branch_type != ZYDIS_BRANCH_TYPE_NONE; }
  std::span<const ZydisDecodedOperand> operands() const {
    return {operands_, decoded_.operand_count};
  }
  bool has(std::size_t operand, ZydisOperandType type) const {
    return operand < decoded_.operand_count_visible && operands_[operand].type == type;
  }
  // The address that an operand names, or 0 if it depends on a register.
  std::uintptr_t address_in(std::size_t operand) const {
    ZyanU64 address = 0;
    return ZYAN_SUCCESS(
               ZydisCalcAbsoluteAddress(&decoded_, &operands_[operand], address_, &address))
               ? address
               : 0;
  }

 private:
  std::uintptr_t address_ = 0;
  ZydisDecodedInstruction decoded_;
  ZydisDecodedOperand operands_[ZYDIS_MAX_OPERAND_COUNT];
};

// With --coverage and -pthread, the compiler counts with locked additions of its own.
bool counts_coverage(Binary& binary, const Instruction& instruction) {
  const Symbol* symbol = binary.symbol_at(instruction.address_in(0));
  return symbol != nullptr &&
         (symbol->name.starts_with("__gcov") || symbol->name.starts_with("__llvm_gcov") ||
          symbol->name.starts_with("__profc"));
}

bool is_hidden(Binary& binary, const Instruction& instruction) {
  switch (instruction.mnemonic()) {
    case ZYDIS_MNEMONIC_XCHG:
      return instruction.has(0, ZYDIS_OPERAND_TYPE_MEMORY) ||
             instruction.has(1, ZYDIS_OPERAND_TYPE_MEMORY);
    case ZYDIS_MNEMONIC_MFENCE:
    case ZYDIS_MNEMONIC_LFENCE:
    case ZYDIS_MNEMONIC_SFENCE:
    case ZYDIS_MNEMONIC_RDTSC:
    case ZYDIS_MNEMONIC_RDTSCP:
    case ZYDIS_MNEMONIC_RDRAND:
    case ZYDIS_MNEMONIC_RDSEED:
    case ZYDIS_MNEMONIC_RDPID:
    case ZYDIS_MNEMONIC_XBEGIN:
    case ZYDIS_MNEMONIC_SYSCALL:
      return true;
    default:
      return instruction.is_locked() && !counts_coverage(binary, instruction);
  }
}

// The import that a stub of the linkage table jumps to. Empty if the code is no such stub.
std::string_view import_through(Binary& binary, std::uintptr_t stub) {
  static auto& known = *new absl::flat_hash_map<std::uintptr_t, std::string_view>;
  const auto [entry, fresh] = known.try_emplace(stub);
  Instruction first;
  if (fresh && first.decode(stub, ZYDIS_MAX_INSTRUCTION_LENGTH) &&
      (first.mnemonic() != ZYDIS_MNEMONIC_ENDBR64 ||
       first.decode(first.next(), ZYDIS_MAX_INSTRUCTION_LENGTH)) &&
      first.mnemonic() == ZYDIS_MNEMONIC_JMP && first.has(0, ZYDIS_OPERAND_TYPE_MEMORY)) {
    entry->second = binary.import_at(first.address_in(0));
  }
  return entry->second;
}

// Fills in where a branch goes. False if it stays in the function, or goes where a pointer says.
bool resolve(Binary& binary, Function function, const Instruction& branch, Call& call) {
  call.next = branch.next();
  call.is_jump = branch.mnemonic() != ZYDIS_MNEMONIC_CALL;
  call.target = 0;
  if (branch.has(0, ZYDIS_OPERAND_TYPE_MEMORY)) {
    call.name = binary.import_at(branch.address_in(0));
    return !call.name.empty();
  }
  const std::uintptr_t target =
      branch.has(0, ZYDIS_OPERAND_TYPE_IMMEDIATE) ? branch.address_in(0) : 0;
  if (!binary.module().image.contains(target) ||
      (target >= function.begin && target < function.end))
    return false;
  call.name = import_through(binary, target);
  if (call.name.empty()) {
    call.target = target;
    if (const Symbol* symbol = binary.symbol_at(target)) call.name = symbol->name;
  }
  return true;
}

// The address that an instruction puts in a register, or 0.
std::uintptr_t address_taken(Binary& binary, const Instruction& instruction) {
  if (instruction.mnemonic() == ZYDIS_MNEMONIC_LEA) return instruction.address_in(1);
  if (instruction.mnemonic() != ZYDIS_MNEMONIC_MOV) return 0;
  if (instruction.has(1, ZYDIS_OPERAND_TYPE_IMMEDIATE))
    return instruction.operands()[1].imm.value.u;
  const std::uintptr_t slot = instruction.address_in(1);
  return binary.import_at(slot).empty() ? 0 : *reinterpret_cast<const std::uintptr_t*>(slot);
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
    const auto* found = std::ranges::find(
        kArguments,
        ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, operand.reg.value));
    if (found == std::end(kArguments)) continue;
    auto& argument = call.arguments[found - kArguments];
    argument.reset();
    if (instruction.mnemonic() == ZYDIS_MNEMONIC_MOV &&
        instruction.has(1, ZYDIS_OPERAND_TYPE_IMMEDIATE)) {
      argument = operands[1].imm.value.u;
    } else if (instruction.mnemonic() == ZYDIS_MNEMONIC_XOR &&
               instruction.has(1, ZYDIS_OPERAND_TYPE_REGISTER) &&
               operands[1].reg.value == operand.reg.value) {
      argument = 0;
    }
  }
}

}  // namespace

std::optional<Function> function_at(std::uintptr_t address) {
  UnwindBases bases{};
  if (const void* entry = _Unwind_Find_FDE(reinterpret_cast<void*>(address), &bases)) {
    // Four words: its length, its CIE, where the code starts, and the code's size.
    std::uint32_t words[4];
    std::memcpy(words, entry, sizeof words);
    const auto begin = reinterpret_cast<std::uintptr_t>(bases.function);
    if (address - begin < words[3]) return Function{begin, begin + words[3]};
  }
  Binary* binary = binary_at(address);
  const Symbol* symbol = binary != nullptr ? binary->symbol_at(address) : nullptr;
  if (symbol == nullptr || !symbol->is_function) return std::nullopt;
  return Function{symbol->address, symbol->address + symbol->size};
}

Body disassemble(Function function, Extent extent) {
  Body body;
  Binary* binary = binary_at(function.begin);
  Instruction instruction;
  Call call;
  bool after_wide_load = false;
  for (std::uintptr_t at = function.begin; binary != nullptr && at < function.end;) {
    if (!instruction.decode(at, function.end - at)) {  // Data, which only assembly puts here.
      ++at;
      continue;
    }
    at = instruction.next();
    if (after_wide_load && instruction.mnemonic() == ZYDIS_MNEMONIC_CMPXCHG16B) {
      // clang keeps a 16-byte load's own instruction after its hook, and ignores the result.
      after_wide_load = false;
    } else if (is_hidden(*binary, instruction)) {
      const std::string prefix = instruction.is_locked() ? "lock " : "";
      body.hidden.push_back({at, prefix + ZydisMnemonicGetString(instruction.mnemonic())});
    } else if (instruction.branches()) {
      if (resolve(*binary, function, instruction, call)) {
        body.calls.push_back(call);
        body.has_entry_hook |= call.name.ends_with("__tsan_func_entry");
        if (body.has_entry_hook && extent == Extent::kUntilEntryHook) break;
      }
      after_wide_load = call.name.ends_with("__tsan_atomic128_load");
      call = {};
    } else {
      track_arguments(instruction, call);
      if (const auto address = address_taken(*binary, instruction);
          binary->module().image.contains(address)) {
        body.addresses_taken.push_back(address);
      }
    }
  }
  return body;
}

}  // namespace linsift::scheduler::symbols
