// MemoryMap: which object of a traced execution an address belongs to, and that object's type.
//
// The heap has no types of its own. A block gets one from the constructor that ran on it, the
// allocator that made it, or a typed pointer that was seen to point to it.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "execution/raw_trace.h"
#include "execution/trace.h"
#include "symbols/types.h"

namespace linsift::scheduler::symbols {

inline constexpr std::size_t kWord = sizeof(std::uint64_t);

// The bits of a word that can be an address. Tagged pointers use the rest.
inline constexpr int kAddressBits = 48;
constexpr std::uintptr_t address_in(std::uint64_t word) {
  return word & ((std::uint64_t{1} << kAddressBits) - 1);
}

// The object under test, one life of a heap block, or a variable.
struct Object {
  // A place that held a pointer to it.
  struct Owner {
    const Object* object = nullptr;
    std::uintptr_t address = 0;
  };

  bool is_array() const {
    return type != nullptr && !is_header && !is_root && end - origin >= 2 * type->size;
  }
  // The scalar that starts at the address, if the type is known.
  Scalar scalar(std::uintptr_t address) const;

  std::uintptr_t begin = 0;
  std::uintptr_t end = 0;
  std::uintptr_t origin = 0;  // Where the type starts: after an array's count, or once aligned.
  const Type* type = nullptr;
  std::string name;  // Of a variable.
  bool is_root = false;
  bool type_is_sure = false;  // Its allocator told.
  bool is_header = false;     // The type comes once, and something else follows it.
  std::uint32_t allocated = 0;
  std::optional<Owner> owner;  // The first.
};

class MemoryMap {
 public:
  // What one word of memory was seen to hold.
  struct Slot {
    std::set<const Object*> targets;
    bool changes = false;  // It is atomic, or an operation wrote it.
  };

  MemoryMap(const RawTrace& raw, const TraceRoot& root);

  // The object that had the address last, as of the event `when`. Null if unknown.
  const Object* find(std::uintptr_t address, std::uint32_t when) { return locate(address, when); }
  // The same for a pointer's value, which may be just past the end of an array.
  const Object* target(std::uintptr_t address, std::uint32_t when);
  const RawRegion* region(std::uintptr_t address) const;
  const Type* root_type() const { return root_type_; }
  // Null if the word never pointed to an object.
  const Slot* slot(const Object* object, std::uintptr_t address) const;

 private:
  Object* locate(std::uintptr_t address, std::uint32_t when);
  Object* variable(std::uintptr_t address);
  Object& add_block(std::uintptr_t address, std::size_t size, std::uint32_t allocated);
  void add_locals(const RawEvent& event);
  void type_from_callers(const RawEvent& event);
  void doubt_array(const RawEvent& event);
  bool follow_pointers(const RawEvent& event);

  const RawTrace& raw_;
  const Type* root_type_ = nullptr;
  std::deque<Object> blocks_;  // As in RawTrace::blocks, and then the variables on stacks.
  std::multimap<std::uintptr_t, Object*> blocks_by_address_;
  std::size_t largest_block_ = 0;
  std::map<std::uintptr_t, Object> variables_;
  std::map<std::pair<const Object*, std::uintptr_t>, Slot> slots_;
};

// The 64-bit words of what an event read and wrote, each with its address.
std::vector<std::pair<std::uintptr_t, std::uint64_t>> words_of(const RawEvent& event);

}  // namespace linsift::scheduler::symbols
