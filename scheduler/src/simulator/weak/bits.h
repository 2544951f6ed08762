// Moves values of up to 16 bytes to and from real memory, with no call that a sanitizer intercepts.
#pragma once

#include <cstdint>
#include <cstring>

#include "execution/raw_trace.h"

namespace linsift::scheduler {

inline Bits truncate(Bits value, std::uint32_t size) {
  if (size > 8) return value & (~Bits{0} >> (128 - 8 * size));
  return static_cast<std::uint64_t>(value) & (~std::uint64_t{0} >> (64 - 8 * size));
}

template <class Word>
Word read_word(std::uintptr_t address) {
  Word word = 0;
  std::memcpy(&word, reinterpret_cast<const void*>(address), sizeof word);
  return word;
}

template <class Word>
void write_word(std::uintptr_t address, Word word) {
  std::memcpy(reinterpret_cast<void*>(address), &word, sizeof word);
}

inline Bits read_bits(std::uintptr_t address, std::uint32_t size) {
  if (size == 8) return read_word<std::uint64_t>(address);
  if (size == 4) return read_word<std::uint32_t>(address);
  if (size == 16) return read_word<Bits>(address);
  Bits value = 0;
  while (size-- > 0) value = value << 8 | read_word<std::uint8_t>(address + size);
  return value;
}

inline void write_bits(std::uintptr_t address, std::uint32_t size, Bits value) {
  if (size == 8) return write_word(address, static_cast<std::uint64_t>(value));
  if (size == 4) return write_word(address, static_cast<std::uint32_t>(value));
  if (size == 16) return write_word(address, value);
  for (std::uint32_t i = 0; i < size; ++i, value >>= 8) {
    write_word(address + i, static_cast<std::uint8_t>(value));
  }
}

}  // namespace linsift::scheduler
