#include "execution/thread_observer.h"

namespace linsift::scheduler {

std::uint64_t digest_of(std::uintptr_t address, std::size_t size) {
  using Word [[gnu::aligned(1), gnu::may_alias]] = std::uint64_t;
  const auto* bytes = reinterpret_cast<const unsigned char*>(address);  // NOLINT(*-no-int-to-ptr)
  std::uint64_t digest = 0;
  for (; size > sizeof(Word); size -= sizeof(Word), bytes += sizeof(Word)) {
    digest = mix_in(digest, *reinterpret_cast<const Word*>(bytes));
  }
  switch (size) {
    case sizeof(std::uint64_t):
      return digest ^ *reinterpret_cast<const Word*>(bytes);
    case sizeof(std::uint32_t): {
      using Half [[gnu::aligned(1), gnu::may_alias]] = std::uint32_t;
      return digest ^ *reinterpret_cast<const Half*>(bytes);
    }
    default:
      for (std::size_t i = 0; i < size; ++i) digest ^= std::uint64_t{bytes[i]} << 8 * i;
      return digest;
  }
}

}  // namespace linsift::scheduler
