#include "gate.h"

#include <cpuid.h>

namespace linsift::scheduler::machine {

// The assembly below knows these offsets.
struct GateSettings {
  const bool* observing;
  GateHandler handler;
  bool compact;
};
static_assert(sizeof(GateFrame) == 152 && kRedZone == 128);

[[gnu::used, gnu::visibility("hidden")]] constinit GateSettings gate_settings __asm__(
    "linsift_gate_settings"){};
[[gnu::visibility("hidden")]] void gate() __asm__("linsift_gate");
[[gnu::visibility("hidden")]] void gate_if_observing() __asm__("linsift_gate_if_observing");

asm(R"(
  .pushsection .text
  .balign 16
  .globl linsift_gate, linsift_gate_if_observing
  .hidden linsift_gate, linsift_gate_if_observing
  .type linsift_gate_if_observing, @function
linsift_gate_if_observing:
  push %rcx
  mov linsift_gate_settings(%rip), %rcx
  movzbl (%rcx), %ecx
  jrcxz 1f                          # It leaves the flags alone.
  pop %rcx
  jmp linsift_gate
1:
  pop %rcx
  ret $128
  .size linsift_gate_if_observing, . - linsift_gate_if_observing

  .type linsift_gate, @function
linsift_gate:
  .cfi_startproc
  .cfi_undefined rip
  pushfq
  push %rax                         # Room for unwinds_to.
  .irp register, r15, r14, r13, r12, r11, r10, r9, r8, rdi, rsi, rbp, rsp, rbx, rdx, rcx, rax
  push %\register
  .endr
  mov %rsp, %rbx
  lea 280(%rsp), %rax
  mov %rax, 32(%rbx)
  mov 144(%rbx), %rax
  movslq 3(%rax), %rsi
  add %rax, %rsi
  mov (%rsi), %rax
  mov %rax, 128(%rbx)
  .cfi_def_cfa rbx, 280
  .cfi_offset rip, -152
  .set .Lsaved, -280
  .irp register, rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15
  .ifnc \register, rsp
  .cfi_offset \register, .Lsaved
  .endif
  .set .Lsaved, .Lsaved + 8
  .endr

  .set .LupToAvx512, 0xe7           # x87, SSE, AVX and the three parts of AVX-512,
  sub $2688, %rsp                   # and the most room that they take.
  and $-64, %rsp
  xor %edx, %edx
  .irp header, 512, 520, 528, 536, 544, 552, 560, 568
  mov %rdx, \header(%rsp)
  .endr
  mov $.LupToAvx512, %eax
  cmpb $0, linsift_gate_settings + 16(%rip)
  je 2f
  xsavec64 (%rsp)
  jmp 3f
2:
  xsave64 (%rsp)
3:
  cld                               # A function expects this, and an empty x87 stack.
  testb $1, 512(%rsp)
  jz 4f
  emms
4:
  mov %rbx, %rdi
  call *linsift_gate_settings + 8(%rip)
  xor %edx, %edx
  mov $.LupToAvx512, %eax
  xrstor64 (%rsp)

  mov %rbx, %rsp
  .cfi_undefined rip
  .irp register, rax, rcx, rdx, rbx, rbp, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15
  pop %\register
  .endr
  lea 8(%rsp), %rsp
  popfq
  ret $128
  .cfi_endproc
  .size linsift_gate, . - linsift_gate
  .popsection
)");

Gates open_gates(GateHandler handler, const bool* observing) {
  constexpr unsigned kStateLeaf = 0xd;
  unsigned a = 0, b = 0, c = 0, d = 0;
  __cpuid(1, a, b, c, d);
  if ((c & bit_OSXSAVE) == 0) return {};
  __cpuid_count(kStateLeaf, 1, a, b, c, d);
  gate_settings = {observing, handler, (a & bit_XSAVEC) != 0};
  return {reinterpret_cast<std::uintptr_t>(&gate),
          reinterpret_cast<std::uintptr_t>(&gate_if_observing)};
}

}  // namespace linsift::scheduler::machine
