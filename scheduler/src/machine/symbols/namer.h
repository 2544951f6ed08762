// Namer: what to call the memory and the values of one trace. No name depends on an address.
//
// Numbers go by first mention, so ask in the order in which the answers will be read.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "execution/raw_trace.h"
#include "symbols/memory_map.h"

namespace linsift::scheduler::symbols {

class Namer {
 public:
  explicit Namer(MemoryMap& memory) : memory_(memory) {}

  // `head_`, `slots_[2].seq`, `node#2.next`, or with no type `block#2+8`, as of the event `when`.
  std::string place(const Access& access, std::uint32_t when);
  // What the access read or wrote: `-1`, `true`, `&node#2 tag 3`, `{&node#2, 7}`.
  std::string value(const Access& access, Bits bits, std::uint32_t when);
  // A whole object.
  std::string name(const Object& object);

 private:
  struct Label {
    std::string text;
    bool is_pointer = false;  // The text names a pointer to the object.
  };

  const Label& label(const Object& object);
  Label block_label(const Object& block);
  std::string inside(const Object& object, std::uintptr_t address, std::size_t size,
                     std::string Part::*path = &Part::path);
  std::string unnamed(std::uintptr_t address);
  std::string scalar(Scalar as, std::uint64_t bits, std::size_t size, bool held_pointers,
                     std::uint32_t when);
  std::string pointer(const Type* target, std::uint64_t word, std::uint32_t when);
  std::string numbered(const std::string& stem);

  MemoryMap& memory_;
  std::map<const Object*, Label> labels_;
  std::map<std::uintptr_t, std::string> unnamed_;
  std::map<std::string, int> counts_;
};

}  // namespace linsift::scheduler::symbols
