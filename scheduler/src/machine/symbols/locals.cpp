// Unwinds the real stack, and places each frame's variables by their debug information.
#include "symbols/locals.h"

#include <dwarf.h>
#include <unwind.h>

#include <optional>

#include "processor.h"
#include "symbols/binary.h"
#include "symbols/debug_info.h"
#include "symbols/describe.h"
#include "symbols/frames.h"

namespace linsift::scheduler::symbols {
namespace {

// The words that each frame takes in what unwind_stack() gives.
enum FrameWord : std::uint8_t { kReturnAddress, kStackPointer, kFramePointer, kFrameWords };
constexpr std::size_t kDeepest = 24;

struct StackFrame {
  Dwarf_Addr pc = 0;  // As in the file.
  std::uintptr_t stack_pointer = 0;
  std::uintptr_t frame_pointer = 0;
  std::uintptr_t callers_stack_pointer = 0;
  std::optional<std::uintptr_t> base;
};

// The address that a location of one operation gives.
std::optional<std::uintptr_t> evaluate(Dwarf_Die die, unsigned attribute, const StackFrame& frame) {
  Dwarf_Attribute location;
  Dwarf_Op* step = nullptr;
  std::size_t count = 0;
  if (dwarf_getlocation_addr(dwarf_attr(&die, attribute, &location), frame.pc, &step, &count, 1) !=
          1 ||
      count != 1) {
    return std::nullopt;
  }
  const bool is_base = attribute == DW_AT_frame_base;
  if (is_base && step->atom == DW_OP_call_frame_cfa) return frame.callers_stack_pointer;
  for (const auto& [name, value] :
       {std::pair(machine::kFramePointerRegister, frame.frame_pointer),
        std::pair(machine::kStackPointerRegister, frame.stack_pointer)}) {
    if (is_base && step->atom == DW_OP_reg0 + name) return value;
    if (step->atom == DW_OP_breg0 + name) return value + step->number;
  }
  if (step->atom == DW_OP_fbreg && frame.base) return *frame.base + step->number;
  return std::nullopt;
}

void collect(Dwarf_Die scope, const StackFrame& frame, std::vector<Local>& locals) {
  for (Dwarf_Die die : children_of(scope)) {
    const int tag = dwarf_tag(&die);
    if (tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine) {
      if (dwarf_haspc(&die, frame.pc) > 0) collect(die, frame, locals);
    } else if (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter) {
      const std::string_view name = name_of(die);
      const auto address = evaluate(die, DW_AT_location, frame);
      if (!address || name.empty() || name.starts_with("__")) continue;
      if (const Type* type = type_of(die)) locals.push_back({name, *address, type});
    }
  }
}

_Unwind_Reason_Code note_frame(_Unwind_Context* context, void* list) {
  auto& words = *static_cast<std::vector<std::uintptr_t>*>(list);
  words.insert(words.end(), {_Unwind_GetIP(context), _Unwind_GetCFA(context),
                             _Unwind_GetGR(context, machine::kFramePointerRegister)});
  return words.size() < kDeepest * kFrameWords ? _URC_NO_REASON : _URC_END_OF_STACK;
}

}  // namespace

std::vector<Local> locals_of(std::span<const std::uintptr_t> unwound) {
  std::vector<Local> locals;
  for (; unwound.size() >= 2 * kFrameWords; unwound = unwound.subspan(kFrameWords)) {
    const std::uintptr_t address = unwound[kReturnAddress];
    const Caller& caller = caller_of(address);
    if (caller.frames.empty() || caller.scopes.empty()) continue;
    StackFrame frame{address - 1 - binary_at(address)->bias(), unwound[kStackPointer],
                     unwound[kFramePointer], unwound[kFrameWords + kStackPointer], std::nullopt};
    frame.base = evaluate(caller.scopes.back().function, DW_AT_frame_base, frame);
    collect(caller.scopes.back().function, frame, locals);
  }
  return locals;
}

}  // namespace linsift::scheduler::symbols

namespace linsift::scheduler {

std::vector<std::uintptr_t> unwind_stack() {
  std::vector<std::uintptr_t> words;
  _Unwind_Backtrace(symbols::note_frame, &words);
  return words;
}

}  // namespace linsift::scheduler
