// One function for each instruction. Its operand is at %rsi, and at (%r13, %r14, 4) - 64.
#include <cstddef>
#include <cstring>

#include "translation/specimens.h"

namespace SPECIMENS {
namespace {

enum Register { kRax, kRcx, kRdx, kRbx, kRbp, kRsi, kRdi, kR13 = 12, kR14 };
constexpr std::size_t kOperand = 96;
constexpr std::uint64_t kCarry = 1, kStatus = 0x8d5, kAdjust = 0x10;

static_assert(offsetof(State, vectors) == 192 && offsetof(State, red_zone) == 256 &&
              offsetof(State, registers) == 384 && offsetof(State, flags) == 504);

// The caller of the instruction is a function of its own, so that the function with the
// instruction touches no other memory.
asm(R"(
  .macro each_register direction
  .set .Lat, 384
  .irp name, rax, rcx, rdx, rbx, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14
  .ifc \direction, load
  mov .Lat(%r15), %\name
  .else
  mov %\name, .Lat(%r15)
  .endif
  .set .Lat, .Lat + 8
  .endr
  .endm

  .pushsection .text
run_instruction:
  .irp name, rbx, rbp, r12, r13, r14, r15
  push %\name
  .endr
  mov %rdi, %r15
  push %rsi
  vmovdqu 192(%r15), %ymm0
  vmovdqu 224(%r15), %ymm15
  mov 504(%r15), %rax
  and $0x8d5, %eax
  push %rax
  popfq
  .irp i, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
  mov 256 + 8 * \i(%r15), %rax
  mov %rax, -136 + 8 * \i(%rsp)
  .endr
  each_register load
  call *(%rsp)
  each_register save
  .irp i, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
  mov -136 + 8 * \i(%rsp), %rax
  mov %rax, 256 + 8 * \i(%r15)
  .endr
  pushfq
  pop 504(%r15)
  vmovdqu %ymm0, 192(%r15)
  vmovdqu %ymm15, 224(%r15)
  vzeroupper
  .irp name, rsi, r15, r14, r13, r12, rbp, rbx
  pop %\name
  .endr
  ret
  .popsection
)");
extern "C" void run_instruction(State& state, void (*instruction)());

void prepare(State& state, bool equal) {
  const auto operand = reinterpret_cast<std::uintptr_t>(&state.memory[kOperand]);
  auto& registers = state.registers;
  registers[kRsi] = operand;
  registers[kRdi] = operand - 64;
  registers[kR13] = operand + 64 - 4 * registers[kR14];
  if (!equal) return;
  std::memcpy(&registers[kRax], &state.memory[kOperand], 8);
  std::memcpy(&registers[kRdx], &state.memory[kOperand + 8], 8);
}

void prepare_halves(State& state, bool equal) {
  prepare(state, equal);
  if (equal) std::memcpy(&state.registers[kRdx], &state.memory[kOperand + 4], 4);
}

// A bit on either side of the operand.
void prepare_bit(State& state, bool equal) {
  prepare(state, equal);
  state.registers[kRcx] = state.registers[kRcx] % 1024 - 512;
}

void prepare_count(State& state, bool equal) {
  prepare(state, equal);
  state.registers[kRcx] = 1 + state.registers[kRcx] % 8;
}

// clang-format off
#define WITH(prepare, flags, text, observed)                                         \
  OneInstruction{text, observed, [](State& state) {                                  \
    void (*instruction)() = nullptr;                                                 \
    asm("lea 1f(%%rip), %0\n .pushsection .text.specimens, \"ax\"\n .balign 16\n"    \
        ".type specimen%=, @function\n specimen%=: 1: " text "\n ret\n"              \
        ".size specimen%=, . - 1b\n .balign 16\n .popsection" : "=r"(instruction));  \
    run_instruction(state, instruction);                                             \
  }, prepare, flags}
#define ONE(text, observed) WITH(prepare, kStatus, text, observed)
#define LOGIC(text, observed) WITH(prepare, kStatus & ~kAdjust, text, observed)
#define BIT(text, observed) WITH(prepare_bit, kCarry, text, observed)
#define MARKED(text) ".ascii \"\\x0f\\x1f\\x80\", \"asm%{\"; " text "; .ascii \"\\x0f\\x1f\\x80\", \"asm%}\""

#define BINARY(KIND, name, observed)                         \
  KIND(name "b %%ch, (%%rsi)", observed "1"),                \
  KIND(name "b %%r9b, (%%rsi)", observed "1"),               \
  KIND(name "w %%cx, (%%rsi)", observed "2"),                \
  KIND(name "l %%r8d, -64(%%r13, %%r14, 4)", observed "4"),  \
  KIND(name "q %%rbx, (%%rsi)", observed "8")
#define WITH_CONSTANT(KIND, name, observed)                  \
  BINARY(KIND, name, observed),                              \
  KIND(name "b $-3, (%%rsi)", observed "1"),                 \
  KIND(name "l $0x92345678, (%%rsi)", observed "4"),         \
  KIND(name "q $-77, (%%rsi)", observed "8")
#define UNARY(name, observed)                                \
  ONE(name "b (%%rsi)", observed "1"), ONE(name "w (%%rsi)", observed "2"), \
  ONE(name "l (%%rsi)", observed "4"), ONE(name "q (%%rsi)", observed "8")
#define BITS(name, observed)                                 \
  BIT(name "w %%cx, (%%rsi)", observed "2"), BIT(name "l %%ecx, (%%rsi)", observed "4"), \
  BIT(name "q %%rcx, (%%rsi)", observed "8"), BIT(name "l $37, (%%rsi)", observed "4"),  \
  BIT(name "q $200, (%%rsi)", observed "8")

const OneInstruction kInstructions[] = {
    WITH_CONSTANT(ONE, "lock add", "update"), WITH_CONSTANT(ONE, "lock adc", "update"),
    WITH_CONSTANT(ONE, "lock sub", "update"), WITH_CONSTANT(ONE, "lock sbb", "update"),
    WITH_CONSTANT(LOGIC, "lock and", "update"), WITH_CONSTANT(LOGIC, "lock or", "update"),
    WITH_CONSTANT(LOGIC, "lock xor", "update"),
    UNARY("lock inc", "update"), UNARY("lock dec", "update"),
    ONE("lock negb (%%rsi)", "load1 exchange1"), ONE("lock negq (%%rsi)", "load8 exchange8"),
    UNARY("lock not", "update"),
    BINARY(ONE, "lock xadd", "update"), BINARY(ONE, "xchg", "update"),
    ONE("xchgq %%rsi, (%%rsi)", "update8"),
    BINARY(ONE, "lock cmpxchg", "exchange"),
    WITH(prepare_halves, kStatus, "lock cmpxchg8b (%%rsi)", "exchange8"),
    ONE("lock cmpxchg16b (%%rsi)", "exchange16"),
    BITS("lock bts", "update"), BITS("lock btr", "update"), BITS("lock btc", "update"),
    BITS("bt", "load"), BIT("btsl %%ecx, (%%rsi)", "load4 store4"),
    BIT("btrq %%rcx, (%%rsi)", "load8 store8"), BIT("btcw $3, (%%rsi)", "load2 store2"),

    WITH_CONSTANT(ONE, "mov", "store"), WITH_CONSTANT(ONE, "cmp", "load"),
    ONE("movb (%%rsi), %%ah", "load1"), ONE("movw (%%rsi), %%r10w", "load2"),
    ONE("movl -64(%%r13, %%r14, 4), %%r14d", "load4"), ONE("movq (%%rsi), %%rsi", "load8"),
    ONE("movzbl (%%rsi), %%eax", "load1"), ONE("movswq (%%rsi), %%rbp", "load2"),
    ONE("cmovcq (%%rsi), %%rax", "load8"), ONE("addl (%%rsi), %%edx", "load4"),
    WITH(prepare, kCarry, "mulq (%%rsi)", "load8"), LOGIC("testb $5, (%%rsi)", "load1"),
    ONE("setc (%%rsi)", "store1"), ONE("movnti %%rax, (%%rsi)", "store8"),
    ONE("addl %%ecx, (%%rsi)", "load4 store4"), ONE("incb (%%rsi)", "load1 store1"),
    ONE("xaddq %%rsi, (%%rsi)", "load8 store8"), ONE("cmpxchgl %%ecx, (%%rsi)", "load4 store4"),
    WITH(prepare, kCarry, "shlw $3, (%%rsi)", "load2 store2"),
    ONE("pushq (%%rsi); popq 8(%%rsi)", "load8 store8"),
    ONE("movq (%%rsi), %%xmm0", "load8"), ONE("movss %%xmm15, (%%rsi)", "store4"),
    ONE("vbroadcastss (%%rsi), %%ymm15", "load4"),
    ONE("fildl (%%rsi); fistpq 8(%%rsi)", "load4 store8"),
    ONE(MARKED("movdqa (%%rsi), %%xmm0"), "load16"), ONE(MARKED("vmovdqa %%xmm15, (%%rsi)"), "store16"),

    ONE("movdqa (%%rsi), %%xmm0", "read16"), ONE("vmovdqu %%ymm15, (%%rsi)", "write32"),
    ONE("movl 1(%%rsi), %%eax", "read4"),
    WITH(prepare_count, kStatus, "mov $3, %%ecx; rep movsq", "read24 write24"),
    WITH(prepare_count, kStatus, "std; mov $5, %%ecx; rep stosw; cld", "write10"),

    ONE("mfence", "fence5"), ONE("lfence", "fence2"), ONE("sfence", "fence3"),
    LOGIC("lock orq $0, (%%rsp); cmp %%eax, %%ebx", "fence5"), ONE("pause", "pause"),
    ONE("prefetcht0 (%%rsi); nopl 8(%%rsi); lea 4(%%rsi), %%rax; mov %%fs:0x28, %%rbx", ""),
    ONE("mov $39, %%eax; syscall; mov $0, %%ecx; mov $0, %%r11d", "syscall39"),
    ONE("rdtsc; mov $0, %%eax; mov $0, %%edx", "counter"),
    ONE("rdtscp; mov $0, %%eax; mov $0, %%edx; mov $0, %%ecx", "counter"),
    ONE("vmaskmovps %%ymm0, %%ymm15, (%%rsi)", "unsupported:vmaskmovps"),
    // A branch that has only a short form.
    WITH(prepare_count, kStatus, "mov $2, %%cl; 2: lock incl (%%rsi); loop 2b", "update4 update4"),
};
// clang-format on

}  // namespace

std::span<const OneInstruction> instructions() {
  if (__builtin_cpu_supports("avx") == 0) return {};
  return kInstructions;
}

}  // namespace SPECIMENS
