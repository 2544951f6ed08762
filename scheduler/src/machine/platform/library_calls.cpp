// Each slot of the global offset table that holds such a function gets a thunk in its place. The
// thunk sets a flag and jumps on, so it disturbs no register and leaves no frame.
#include "platform/library_calls.h"

#include <dlfcn.h>
#include <elf.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>

#include "platform/linking.h"
#include "platform/machine.h"

namespace linsift::scheduler {

constexpr std::size_t kThunks = 2048;
constexpr std::size_t kThunkSize = 16;

[[gnu::used]] constinit bool library_ran = false;
[[gnu::used]] constinit std::array<std::uintptr_t, kThunks> thunk_targets __asm__(
    "linsift_thunk_targets"){};
[[gnu::visibility("hidden")]] void first_thunk() __asm__("linsift_thunks");

asm(R"(
  .pushsection .text
  .balign 16
  .globl linsift_thunks
  .hidden linsift_thunks
linsift_thunks:
  .set .Lthunk, 0
  .rept 2048
  movb $1, linsift_library_ran(%rip)
  jmp *linsift_thunk_targets + 8 * .Lthunk(%rip)
  .balign 16
  .set .Lthunk, .Lthunk + 1
  .endr
  .popsection
)");

namespace {

bool imports_function(const Module& module, const Elf64_Rela& relocation) {
  const auto kind = ELF64_R_TYPE(relocation.r_info);
  return kind == R_X86_64_JUMP_SLOT ||
         (kind == R_X86_64_GLOB_DAT &&
          ELF64_ST_TYPE(module.symbols[ELF64_R_SYM(relocation.r_info)].st_info) == STT_FUNC);
}

// Without oneTBB's own allocator, which a run does not load, these only pass on to malloc and free.
bool only_allocates(std::uintptr_t function) {
  constexpr std::array kNames = {"_ZN3tbb6detail2r115allocate_memoryEm",
                                 "_ZN3tbb6detail2r117deallocate_memoryEPv",
                                 "_ZN3tbb6detail2r122cache_aligned_allocateEm",
                                 "_ZN3tbb6detail2r124cache_aligned_deallocateEPv"};
  const auto is_named = [&](const char* name) {
    return address_of(dlsym(RTLD_DEFAULT, name)) == function;
  };
  return std::ranges::any_of(kNames, is_named) &&
         LINSIFT_LIBC(dlopen)("libtbbmalloc.so.2", RTLD_NOW | RTLD_NOLOAD) == nullptr;
}

// A function has one thunk, so that two pointers to it stay equal.
void reroute(std::uintptr_t& slot) {
  auto* target = std::ranges::find_if(
      thunk_targets, [&](std::uintptr_t function) { return function == slot || function == 0; });
  void* page = pointer_to(address_of(&slot) & ~(machine::kPageSize - 1));
  if (target == thunk_targets.end() ||
      mprotect(page, machine::kPageSize, PROT_READ | PROT_WRITE) != 0) {
    return;
  }
  *target = slot;
  slot = reinterpret_cast<std::uintptr_t>(&first_thunk) +
         (target - thunk_targets.begin()) * kThunkSize;
}

}  // namespace

bool reroute_library_calls(const Modules& modules) {
  for (const Module& module : modules.all()) {
    if (!module.instrumented) continue;
    for (const std::span<const Elf64_Rela> relocations : module.relocations) {
      for (const Elf64_Rela& relocation : relocations) {
        if (!imports_function(module, relocation)) continue;
        auto& slot = *static_cast<std::uintptr_t*>(pointer_to(module.base + relocation.r_offset));
        if (modules.is_unseen(slot) && !only_allocates(slot)) reroute(slot);
      }
    }
  }
  return std::ranges::any_of(modules.all(), &Module::unseen);
}

}  // namespace linsift::scheduler
