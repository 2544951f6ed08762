#include "races/sanitizer.h"

#include "platform/linking.h"

// NOLINTNEXTLINE(bugprone-macro-parentheses): the arguments are a type.
#define LINSIFT_SANITIZER(name, ...) LINSIFT_LOOK_UP(next_symbol, __VA_ARGS__, "__tsan_" name)

namespace linsift::scheduler::sanitizer {
namespace {

using Address = std::uintptr_t;
using Sized = void (*)(Address, Address);
using Ranged = void (*)(Address, std::size_t, Address);

Sized sized_access(std::size_t size, bool write) {
  switch (size) {
    case 1:
      return write ? LINSIFT_SANITIZER("write1_pc", Sized) : LINSIFT_SANITIZER("read1_pc", Sized);
    case 2:
      return write ? LINSIFT_SANITIZER("write2_pc", Sized) : LINSIFT_SANITIZER("read2_pc", Sized);
    case 4:
      return write ? LINSIFT_SANITIZER("write4_pc", Sized) : LINSIFT_SANITIZER("read4_pc", Sized);
    case 8:
      return write ? LINSIFT_SANITIZER("write8_pc", Sized) : LINSIFT_SANITIZER("read8_pc", Sized);
    default:
      return nullptr;
  }
}

// A write stores what is there already.
template <class T>
void touch(Address address, bool write, T (*load)(Address, int), void (*store)(Address, T, int)) {
  if (write) {
    store(address, *static_cast<const T*>(pointer_to(address)), __ATOMIC_RELAXED);
  } else {
    load(address, __ATOMIC_RELAXED);
  }
}

}  // namespace

void plain_access(std::uintptr_t address, std::size_t size, bool write, std::uintptr_t site) {
  const Sized sized = sized_access(size, write);
  if (sized != nullptr && (address & (size - 1)) == 0) {
    sized(address, site);
  } else if (write) {
    LINSIFT_SANITIZER("write_range_pc", Ranged)(address, size, site);
  } else {
    LINSIFT_SANITIZER("read_range_pc", Ranged)(address, size, site);
  }
}

void atomic_access(std::uintptr_t address, std::size_t size, bool write, std::uintptr_t site) {
#define LINSIFT_TOUCH(bits, T)                                                            \
  touch<T>(address, write, LINSIFT_SANITIZER("atomic" #bits "_load", T(*)(Address, int)), \
           LINSIFT_SANITIZER("atomic" #bits "_store", void (*)(Address, T, int)))
  enter_function(site);
  if (size == 1) LINSIFT_TOUCH(8, std::uint8_t);
  if (size == 2) LINSIFT_TOUCH(16, std::uint16_t);
  if (size == 4) LINSIFT_TOUCH(32, std::uint32_t);
  if (size >= 8) LINSIFT_TOUCH(64, std::uint64_t);  // The runtime's own widest access.
  leave_function();
#undef LINSIFT_TOUCH
}

void enter_function(std::uintptr_t caller) {
  LINSIFT_SANITIZER("func_entry", void (*)(Address))(caller);
}
void leave_function() { LINSIFT_SANITIZER("func_exit", void (*)())(); }
void acquire(std::uintptr_t key) { LINSIFT_SANITIZER("acquire", void (*)(Address))(key); }
void release(std::uintptr_t key) { LINSIFT_SANITIZER("release", void (*)(Address))(key); }

Unchecked::Unchecked(bool applies) : applies_(applies && sanitizer_linked()) {
  if (applies_) LINSIFT_SANITIZER("ignore_thread_begin", void (*)())();
}

Unchecked::~Unchecked() {
  if (applies_) LINSIFT_SANITIZER("ignore_thread_end", void (*)())();
}

}  // namespace linsift::scheduler::sanitizer
