// Type: the layout of one of the user's types, and what lies at an offset in it.
#pragma once

#include <elfutils/libdw.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace linsift::scheduler::symbols {

struct Type {
  enum class Kind : std::uint8_t { kBool, kSigned, kUnsigned, kFloat, kPointer, kArray, kClass };
  struct Member {
    std::string name;  // Empty for a base class.
    std::size_t offset = 0;
    const Type* type = nullptr;
  };

  Kind kind = Kind::kUnsigned;
  std::string name;  // With no template arguments.
  std::size_t size = 0;
  std::vector<Member> members;    // Those that hold data, bit-fields aside.
  const Type* element = nullptr;  // Of an array.
  // What a pointer points to, or a class's first template argument. Following these at once would
  // read every type in the program.
  std::optional<Dwarf_Die> related;
};

// The type that an entry is, with no typedef or qualifier. Null if its layout is unknown.
const Type* type_from(std::optional<Dwarf_Die> die);
// The type of a variable, a member or a parameter.
const Type* type_of(std::optional<Dwarf_Die> die);
// What the first parameter of the function at this address points to.
const Type* marked_type(std::uintptr_t marker);

bool has_atomics(const Type& type);

// The outermost part of a type that starts at some offset and is no larger than some size.
struct Part {
  std::string path;      // `.slots_[2].seq`, with nothing of the inside of std::atomic.
  std::string owner;     // The path up to the first member of a standard type.
  std::size_t rest = 0;  // The bytes that the path does not account for.
};
Part part_at(const Type& type, std::size_t offset, std::size_t size);

// The number or pointer that starts at an offset.
struct Scalar {
  const Type* type = nullptr;  // Null if none does.
  // What it points to. For an integer, a guess: the argument of a wrapper such as tagged_ptr<Node>.
  const Type* target = nullptr;
  bool atomic = false;  // It is inside a std::atomic, or the like.
};
Scalar scalar_at(const Type& type, std::size_t offset);

}  // namespace linsift::scheduler::symbols
