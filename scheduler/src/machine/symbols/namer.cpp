// Names objects after their owners or types, and shows values by their types.
#include "symbols/namer.h"

#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace linsift::scheduler::symbols {
namespace {

using Kind = Type::Kind;

constexpr std::uint64_t kSmall = 0x10000;  // No memory is mapped below, and counters stay below.

// An integer can hold an address that the trace knows nothing of: a pthread_t, for instance.
bool is_mapped(std::uintptr_t address) {
  constexpr std::uintptr_t kPage = 4096;
  unsigned char resident = 0;
  return address >> 40 != 0 &&
         mincore(reinterpret_cast<void*>(address & -kPage), 1, &resident) == 0;
}

// `list_node` for `ListNode`, so that a block reads as a variable.
std::string stem_of(const Type* type) {
  if (type != nullptr && type->name == "_Sp_counted_ptr_inplace") type = type_from(type->related);
  if (type == nullptr || type->kind != Kind::kClass) return "block";
  std::string stem;
  char last = '_';
  for (const char c : type->name) {
    if (absl::ascii_isupper(c) && absl::ascii_islower(last)) stem += '_';
    if (c != '_' || !stem.empty()) stem += absl::ascii_tolower(c);
    last = c;
  }
  constexpr std::size_t kLongest = 20;  // The last words of a long name say what it is.
  if (stem.size() > kLongest) stem.erase(0, stem.find('_', stem.size() - kLongest - 1) + 1);
  return stem.empty() ? "block" : stem;
}

std::string integer(const Type* type, std::uint64_t bits, std::size_t size) {
  const std::size_t spare = 64 - 8 * size;
  const std::int64_t with_sign = static_cast<std::int64_t>(bits << spare) >> spare;
  const bool nearly_full = size >= 4 && with_sign < 0 && with_sign > -std::int64_t{kSmall};
  if (type != nullptr ? type->kind == Kind::kSigned : nearly_full) return absl::StrCat(with_sign);
  if (nearly_full) return absl::StrCat("2^", 8 * size, with_sign);
  // Two small numbers packed in a word, such as a version and an index.
  for (const int shift : {63, 48, 32}) {
    const std::uint64_t high = bits >> shift;
    const std::uint64_t low = bits - (high << shift);
    if (high == 0 || high >= kSmall || low >= kSmall) continue;
    return absl::StrCat("(", high, "<<", shift, ")", low != 0 ? absl::StrCat("+", low) : "");
  }
  return absl::StrCat(bits);
}

}  // namespace

std::string Namer::numbered(const std::string& stem) {
  return absl::StrCat(stem, "#", ++counts_[stem]);
}

Namer::Label Namer::block_label(const Object& block) {
  if (block.owner && block.type != nullptr) {
    const auto [holder, address] = *block.owner;
    const MemoryMap::Slot& slot = *memory_.slot(holder, address);
    const bool only = slot.targets.size() == 1;
    if (block.is_array() || (only && !slot.changes && holder->is_root)) {
      const std::string owner = inside(*holder, address, kWord, &Part::owner);
      return only ? Label{owner, !block.is_array()} : Label{numbered(owner)};
    }
  }
  return {numbered(stem_of(block.type))};
}

const Namer::Label& Namer::label(const Object& object) {
  if (const auto known = labels_.find(&object); known != labels_.end()) return known->second;
  Label fresh = object.is_root        ? Label{"this", true}
                : object.name.empty() ? block_label(object)
                                      : Label{object.name};
  return labels_[&object] = std::move(fresh);
}

std::string Namer::name(const Object& object) {
  const Label& whole = label(object);
  return whole.is_pointer ? "*" + whole.text : whole.text;
}

std::string Namer::inside(const Object& object, std::uintptr_t address, std::size_t size,
                          std::string Part::*path) {
  const Label& whole = label(object);
  std::string member;
  auto rest = static_cast<std::ptrdiff_t>(address - object.origin);
  if (object.type != nullptr && rest >= 0) {
    const std::size_t stride = object.type->size;
    if (object.is_array()) member = absl::StrCat("[", rest / stride, "]");
    const Part part = part_at(*object.type, object.is_array() ? rest % stride : rest, size);
    member += part.*path;
    rest = static_cast<std::ptrdiff_t>(part.rest);
  }
  const std::string offset = rest == 0 ? "" : absl::StrCat(rest > 0 ? "+" : "", rest);
  if (!whole.is_pointer) return whole.text + member + offset;
  if (!member.starts_with('.')) {
    return member.empty() && rest == 0 ? name(object) : whole.text + member + offset;
  }
  return (object.is_root ? "" : whole.text + "->") + member.substr(1) + offset;
}

std::string Namer::unnamed(std::uintptr_t address) {
  if (address < kSmall) return address == 0 ? "null" : absl::StrCat("null+", address);
  std::string& name = unnamed_[address];
  if (!name.empty()) return name;
  const RawRegion* region = memory_.region(address);
  if (region == nullptr) return name = numbered("memory");
  return name = numbered(
             absl::StrCat("thread", region->thread, region->is_stack ? ".local" : ".storage"));
}

std::string Namer::place(const Access& access, std::uint32_t when) {
  const Object* object = memory_.find(access.address, when);
  if (object == nullptr) return unnamed(access.address);
  if (access.kind == AccessKind::kAllocate || access.kind == AccessKind::kFree)
    return name(*object);
  return inside(*object, access.address, std::max<std::size_t>(access.size, 1));
}

std::string Namer::pointer(const Type* target, std::uint64_t word, std::uint32_t when) {
  std::uintptr_t address = address_in(word);
  std::uint64_t mark = address % kWord;
  const Object* object = memory_.target(address, when);
  if (object != nullptr) {
    // Low bits are a mark unless something can start there.
    const bool marked = address - mark == object->origin && !object->is_array() &&
                        object->scalar(address).type == nullptr;
    if (!marked) mark = 0;
  } else if (address >= kWord) {
    mark = 0;
  }
  address -= mark;

  // The container or a variable shares its address with its first member.
  const bool to_member = object != nullptr && target != nullptr && target != object->type &&
                         (object->is_root || !object->name.empty());
  std::string text = object != nullptr
                         ? inside(*object, address, to_member ? target->size : SIZE_MAX)
                         : unnamed(address);
  if (text.starts_with('*')) {
    text.erase(0, 1);
  } else if (address >= kSmall) {
    text.insert(0, "&");
  }
  if (mark != 0) absl::StrAppend(&text, " mark ", mark);
  if (word >> kAddressBits != 0) absl::StrAppend(&text, " tag ", word >> kAddressBits);
  return text;
}

std::string Namer::scalar(Scalar as, std::uint64_t bits, std::size_t size, bool held_pointers,
                          std::uint32_t when) {
  const Type* type = as.type;
  const Kind kind = type != nullptr ? type->kind : Kind::kUnsigned;
  if (kind == Kind::kBool && bits <= 1) return bits != 0 ? "true" : "false";
  if (kind == Kind::kFloat && size == sizeof(double)) {
    return absl::StrCat(std::bit_cast<double>(bits));
  }
  if (kind == Kind::kFloat && size == sizeof(float)) {
    return absl::StrCat(std::bit_cast<float>(static_cast<std::uint32_t>(bits)));
  }
  if (size == kWord) {
    const std::uintptr_t address = address_in(bits);
    const bool known = memory_.target(address, when) != nullptr ||
                       memory_.region(address) != nullptr || is_mapped(address);
    if (known || (address < kWord && held_pointers)) return pointer(as.target, bits, when);
    if (kind == Kind::kPointer)
      return address < kSmall ? pointer(nullptr, bits, when) : "a wild pointer";
  }
  return integer(type, bits, size);
}

std::string Namer::value(const Access& access, Bits bits, std::uint32_t when) {
  if (access.size == 0 || access.size > sizeof bits) return "";
  const Object* object = memory_.find(access.address, when);
  std::vector<std::string> fields;
  for (std::size_t at = 0; at < access.size;) {
    const std::uintptr_t address = access.address + at;
    const std::size_t left = access.size - at;
    const Scalar declared = object != nullptr ? object->scalar(address) : Scalar();
    const Type* type = declared.type;
    if (type == nullptr && at % kWord != 0) {  // Padding.
      ++at;
      continue;
    }
    // A union or a reused node can hold a pointer where its type has two numbers.
    const auto word = static_cast<std::uint64_t>(bits >> (8 * at));
    const bool points = left >= kWord && memory_.target(address_in(word), when) != nullptr;
    if (type != nullptr && (type->size > std::min(left, kWord) || (points && type->size < kWord))) {
      type = nullptr;
    }
    const std::size_t size = type != nullptr ? type->size : std::min(left, kWord);
    const bool held_pointers = memory_.slot(object, address) != nullptr;
    fields.push_back(scalar({type, declared.target}, word & (UINT64_MAX >> (64 - 8 * size)), size,
                            held_pointers, when));
    at += size;
  }
  return fields.size() == 1 ? fields[0] : absl::StrCat("{", absl::StrJoin(fields, ", "), "}");
}

}  // namespace linsift::scheduler::symbols
