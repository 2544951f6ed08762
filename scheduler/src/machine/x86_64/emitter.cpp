#include "emitter.h"

#include <algorithm>
#include <cstring>

#include "platform/linking.h"

namespace linsift::scheduler::machine {
namespace {

// Four bytes at `field`, which count from `from`.
void write_distance(std::uintptr_t field, std::uintptr_t from, std::uintptr_t to) {
  const auto distance = static_cast<std::int32_t>(to - from);
  std::memcpy(pointer_to(field), &distance, sizeof distance);
}

bool request_for(const Instruction& instruction, ZydisEncoderRequest& request) {
  return ZYAN_SUCCESS(ZydisEncoderDecodedInstructionToEncoderRequest(
      &instruction.info(), instruction.operands().data(), instruction.info().operand_count_visible,
      &request));
}

}  // namespace

Emitter::Emitter(Range space, Gates gates)
    : code_(space.begin), data_(space.end), copy_(&keep(Copy{})), gates_(&keep(gates)) {}

bool Emitter::has_room() const {
  // The copy is written all the time, and the processor is slow to run code on such a page.
  constexpr std::size_t kGap = 8192;
  return data_ - code_ > kGap;
}

void Emitter::append(Bytes bytes) {
  std::memcpy(pointer_to(code_), bytes.data(), bytes.size());
  code_ += bytes.size();
}

void Emitter::append(std::initializer_list<std::uint8_t> opcode, std::uintptr_t relative_address) {
  append(Bytes(opcode));
  write_distance(code_, code_ + 4, relative_address);
  code_ += 4;
}

bool Emitter::append(ZydisEncoderRequest request) {
  ZyanUSize size = ZYDIS_MAX_INSTRUCTION_LENGTH;
  const bool encoded = ZYAN_SUCCESS(
      ZydisEncoderEncodeInstructionAbsolute(&request, pointer_to(code_), &size, code_));
  code_ += encoded ? size : 0;
  return encoded;
}

void Emitter::aim(std::uintptr_t jump, std::uintptr_t target) {
  write_distance(jump + 1, jump + kJumpSize, target);
}

void Emitter::copy(const Instruction& instruction) {
  const std::uintptr_t begin = code_;
  append(instruction.bytes());
  if (const std::uintptr_t address = instruction.relative_address()) {
    write_distance(begin + instruction.info().raw.disp.offset, code_, address);
  }
}

bool Emitter::append_on_copy(const Instruction& instruction) {
  ZydisEncoderRequest request;
  if (!request_for(instruction, request)) return false;
  auto* memory =
      std::ranges::find(request.operands, ZYDIS_OPERAND_TYPE_MEMORY, &ZydisEncoderOperand::type);
  if (memory == std::end(request.operands)) return false;
  memory->mem = {ZYDIS_REGISTER_RIP, ZYDIS_REGISTER_NONE, 0,
                 static_cast<ZyanI64>(address_of(&copy_->value)), memory->mem.size};
  request.prefixes = 0;  // A lock or a segment.
  request.address_size_hint = ZYDIS_ADDRESS_SIZE_HINT_NONE;
  return append(request);
}

void Emitter::observed(const Instruction& instruction, Site site) {
  site.copy = copy_;
  Site& kept = enter_gate(site, false);
  copy(instruction);
  if (site.uses_copy()) {
    const std::uintptr_t over = jump();
    kept.on_copy = code_;
    if (!append_on_copy(instruction)) {
      kept.action = site.locked || site.in_assembly ? Action::kUnsupported : Action::kWide;
    } else if (site.action == Action::kMove && site.writes) {
      site.action = Action::kWriteBack;
      enter_gate(site, true);
    }
    aim(over, code_);
  }
  kept.done = code_;
}

bool Emitter::call(const Instruction& call) {
  append({0xff, 0x35}, address_of(&keep(call.next())));  // push
  if (call.target() != 0) {
    aim(jump(), call.target());
    return true;
  }
  ZydisEncoderRequest request;
  if (!request_for(call, request)) return false;
  request.mnemonic = ZYDIS_MNEMONIC_JMP;
  ZydisEncoderOperand& operand = request.operands[0];
  if (operand.type == ZYDIS_OPERAND_TYPE_MEMORY) {
    if (operand.mem.base == ZYDIS_REGISTER_RSP) operand.mem.displacement += sizeof(void*);
    if (operand.mem.base == ZYDIS_REGISTER_RIP) {
      operand.mem.displacement = static_cast<ZyanI64>(call.relative_address());
    }
  }
  return append(request);
}

std::uintptr_t Emitter::jump() {
  append({kJumpOpcode}, code_);
  return code_ - kJumpSize;
}

// Some branches have only a short form. So each is kept, and aimed at a long jump just after it.
std::uintptr_t Emitter::jump_if(const Instruction& branch) {
  constexpr std::uint8_t kOverLongJump[] = {0xeb, kJumpSize};
  const auto& distance = branch.info().raw.imm[0];
  auto* field = static_cast<std::uint8_t*>(pointer_to(code_ + distance.offset));
  append(branch.bytes());
  std::fill_n(field, distance.size / 8, 0);
  *field = sizeof kOverLongJump;
  append(kOverLongJump);
  return jump();
}

void Emitter::move_stack_pointer(std::int8_t by) {
  const std::uint8_t lea[] = {0x48, 0x8d, 0x64, 0x24, static_cast<std::uint8_t>(by)};
  append(lea);
}

Site& Emitter::enter_gate(const Site& site, bool always) {
  constexpr std::size_t kNopSize = 7;
  Site& kept = keep(site);
  move_stack_pointer(-kRedZone);
  append({0xff, 0x15}, address_of(always ? &gates_->always : &gates_->while_observing));  // call
  append({0x0f, 0x1f, 0x80}, address_of(&kept) + kNopSize);
  return kept;
}

}  // namespace linsift::scheduler::machine
