// Reads layouts from DWARF, and descends through them.
#include "symbols/types.h"

#include <dwarf.h>

#include <algorithm>
#include <map>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "symbols/binary.h"
#include "symbols/debug_info.h"

namespace linsift::scheduler::symbols {
namespace {

using Kind = Type::Kind;

constexpr std::size_t kWidestAtomic = 16;

Kind kind_of_number(Dwarf_Die die) {
  switch (number_of(die, DW_AT_encoding).value_or(DW_ATE_signed)) {
    case DW_ATE_boolean:
      return Kind::kBool;
    case DW_ATE_float:
      return Kind::kFloat;
    case DW_ATE_signed:
    case DW_ATE_signed_char:
      return Kind::kSigned;
    default:
      return Kind::kUnsigned;
  }
}

void read_class(Type& type, Dwarf_Die die) {
  type.kind = Kind::kClass;
  for (Dwarf_Die child : children_of(die)) {
    const int tag = dwarf_tag(&child);
    if (tag == DW_TAG_template_type_parameter && !type.related) {
      type.related = reference_of(child, DW_AT_type);
    }
    if (tag != DW_TAG_member && tag != DW_TAG_inheritance) continue;
    const auto offset = number_of(child, DW_AT_data_member_location);
    if (dwarf_hasattr(&child, DW_AT_declaration) != 0 ||
        dwarf_hasattr(&child, DW_AT_bit_size) != 0 ||
        (!offset && dwarf_tag(&die) != DW_TAG_union_type)) {
      continue;
    }
    const Type* member = type_of(child);
    // clang only declares a class whose constructor is in a library: std::condition_variable.
    if (member == nullptr && tag == DW_TAG_member && offset && *offset < type.size) {
      member = new Type{.kind = Kind::kClass,
                        .name = {},
                        .size = type.size - *offset,
                        .members = {},
                        .related = {}};
    }
    if (member == nullptr) continue;
    if (member->kind == Kind::kClass && member->members.empty() && member->size <= 1) continue;
    const std::string_view name = name_of(child);
    type.members.push_back(
        {std::string(name.starts_with("_vptr") ? "vptr" : name), offset.value_or(0), member});
  }
  // libstdc++ keeps the values of nodes and of make_shared in these, as bytes.
  if (type.name == "__aligned_buffer" || type.name == "__aligned_membuf") {
    if (const Type* value = type_from(type.related)) type.members = {{"", 0, value}};
  }
}

// `int[2][3]` is one entry with two bounds.
void read_array(Type& type, Dwarf_Die die) {
  type.kind = Kind::kArray;
  type.element = type_of(die);
  const std::vector<Dwarf_Die> bounds = children_of(die);
  for (std::size_t i = bounds.size(); i > 1 && type.element != nullptr; --i) {
    const auto last = number_of(bounds[i - 1], DW_AT_upper_bound);
    Type& row = *new Type(type);
    row.size =
        type.element->size * (last ? *last + 1 : number_of(bounds[i - 1], DW_AT_count).value_or(1));
    type.element = &row;
  }
}

// Of members that overlap, as a base's padding may, the one that starts last; in a union, the
// first.
const Type::Member* member_at(const Type& type, std::size_t offset) {
  const Type::Member* best = nullptr;
  for (const Type::Member& member : type.members) {
    if (offset < member.offset || offset - member.offset >= member.type->size) continue;
    if (best == nullptr || member.offset > best->offset) best = &member;
  }
  return best;
}

bool is_atomic_class(const Type& type) { return type.name.find("atomic") != std::string::npos; }

// Whether a class is all one member, which then has the better name. An atomic's has not.
bool wraps_one(const Type& type, std::size_t size) {
  return size == type.size && type.members.size() == 1 && type.members[0].type->size == size &&
         !is_atomic_class(type);
}

bool is_reserved(std::string_view name) {
  return name.starts_with("__") || name.starts_with("_M_");
}

// Whether it shares its place with another of the user's members, as in a union: nothing says
// which of them an access means.
bool has_rival(const Type& type, const Type::Member& member, std::size_t offset) {
  return std::ranges::any_of(type.members, [&](const Type::Member& other) {
    return &other != &member && other.offset == member.offset && !other.name.empty() &&
           !is_reserved(other.name) && offset - other.offset < other.type->size;
  });
}

}  // namespace

const Type* type_from(std::optional<Dwarf_Die> die) {
  static auto& types = *new std::map<const void*, Type>;
  Dwarf_Die peeled;
  if (!die || dwarf_peel_type(&*die, &peeled) != 0) return nullptr;
  const auto [entry, fresh] = types.try_emplace(peeled.addr);
  Type& type = entry->second;
  if (fresh) {
    if (is_class(peeled) && dwarf_hasattr(&peeled, DW_AT_declaration) != 0) {
      peeled = definition_of(peeled).value_or(peeled);
    }
    type.name = without_arguments(name_of(peeled));
    Dwarf_Word size = 0;
    if (dwarf_aggregate_size(&peeled, &size) == 0) type.size = size;
    const int tag = dwarf_tag(&peeled);
    if (is_class(peeled)) {
      read_class(type, peeled);
    } else if (tag == DW_TAG_array_type) {
      read_array(type, peeled);
      if (type.element == nullptr) type.size = 0;
    } else if (tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type ||
               tag == DW_TAG_rvalue_reference_type) {
      type.kind = Kind::kPointer;
      type.related = reference_of(peeled, DW_AT_type);
    } else {
      type.kind = kind_of_number(peeled);
    }
  }
  return type.size > 0 ? &type : nullptr;
}

const Type* type_of(std::optional<Dwarf_Die> die) {
  return die ? type_from(reference_of(*die, DW_AT_type)) : nullptr;
}

const Type* marked_type(std::uintptr_t marker) {
  const std::vector<Scope> scopes = scopes_at(marker);
  if (scopes.empty()) return nullptr;
  for (Dwarf_Die child : children_of(scopes.back().function)) {
    if (dwarf_tag(&child) != DW_TAG_formal_parameter) continue;
    const Type* pointer = type_of(child);
    return pointer != nullptr ? type_from(pointer->related) : nullptr;
  }
  return nullptr;
}

bool has_atomics(const Type& type) {
  return is_atomic_class(type) || (type.element != nullptr && has_atomics(*type.element)) ||
         std::ranges::any_of(type.members, [](auto& member) { return has_atomics(*member.type); });
}

Part part_at(const Type& type, std::size_t offset, std::size_t size) {
  Part part;
  std::optional<std::string> owner;
  for (const Type* at = &type; offset != 0 || size < at->size || wraps_one(*at, size);) {
    if (at->kind == Kind::kArray) {
      if (at->element->size == 1 && size > 1) break;  // Raw storage.
      absl::StrAppend(&part.path, "[", offset / at->element->size, "]");
      offset %= at->element->size;
      at = at->element;
      continue;
    }
    const Type::Member* member = member_at(*at, offset);
    if (member == nullptr || has_rival(*at, *member, offset)) break;
    const std::string& name = member->name;
    if (!is_reserved(name)) {
      if (!name.empty()) absl::StrAppend(&part.path, ".", name);
    } else {
      if (!owner) owner = part.path;
      // A vector's start and finish must be told apart; the one member of an atomic need not be.
      if (name.starts_with("_M_") && name != "_M_impl" && at->members.size() > 1) {
        absl::StrAppend(&part.path, ".", name.substr(3));
      }
    }
    offset -= member->offset;
    at = member->type;
  }
  part.owner = owner.value_or(part.path);
  part.rest = offset;
  return part;
}

Scalar scalar_at(const Type& type, std::size_t offset) {
  const Type* at = &type;
  const Type* target = nullptr;
  bool atomic = false;
  while (at->kind == Kind::kArray || at->kind == Kind::kClass) {
    if (at->kind == Kind::kArray) {
      if (at->element->size == 1) return {};
      offset %= at->element->size;
      at = at->element;
      continue;
    }
    const Type::Member* member = member_at(*at, offset);
    if (member == nullptr) return {};
    atomic |= is_atomic_class(*at);
    if (at->size <= kWidestAtomic) {
      const Type* argument = type_from(at->related);
      if (argument != nullptr && argument->kind == Kind::kClass) target = argument;
    }
    offset -= member->offset;
    at = member->type;
  }
  if (offset != 0) return {};
  return {at, at->kind == Kind::kPointer ? type_from(at->related) : target, atomic};
}

}  // namespace linsift::scheduler::symbols
