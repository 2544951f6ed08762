// Indexes DWARF units by address and by name.
#include "symbols/debug_info.h"

#include <dwarf.h>

#include <algorithm>
#include <bit>
#include <filesystem>
#include <map>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "symbols/binary.h"

namespace linsift::scheduler::symbols {
namespace {

// Entries by the addresses of their code.
class Ranges {
 public:
  void add(Dwarf_Die die) {
    Dwarf_Addr base = 0, low = 0, high = 0;
    for (std::ptrdiff_t at = 0; (at = dwarf_ranges(&die, at, &base, &low, &high)) > 0;) {
      // The linker leaves what it discarded at address 0 or 1.
      if (low > 1 && low < high) ranges_.try_emplace(low, high, die);
    }
  }

  std::optional<Dwarf_Die> find(Dwarf_Addr address) const {
    const auto next = ranges_.upper_bound(address);
    if (next == ranges_.begin()) return std::nullopt;
    const auto& [high, die] = std::prev(next)->second;
    return address < high ? std::optional(die) : std::nullopt;
  }

 private:
  std::map<Dwarf_Addr, std::pair<Dwarf_Addr, Dwarf_Die>> ranges_;
};

struct Unit {
  Ranges functions;
  absl::flat_hash_map<const void*, Dwarf_Die> parents;
  absl::flat_hash_map<Dwarf_Addr, Dwarf_Die> variables;
  absl::flat_hash_map<Dwarf_Addr, Dwarf_Die> thread_locals;
  std::multimap<std::string_view, Dwarf_Die> classes;
};

void note_variable(Unit& unit, Dwarf_Die die) {
  Dwarf_Attribute location;
  Dwarf_Op* steps = nullptr;
  std::size_t count = 0;
  if (dwarf_attr(&die, DW_AT_location, &location) == nullptr ||
      dwarf_whatform(&location) != DW_FORM_exprloc ||
      dwarf_getlocation(&location, &steps, &count) != 0) {
    return;
  }
  Dwarf_Attribute indexed;
  Dwarf_Addr address = 0;
  if (count == 1 && steps[0].atom == DW_OP_addr) {
    unit.variables.try_emplace(steps[0].number, die);
  } else if (count == 1 && steps[0].atom == DW_OP_addrx &&
             dwarf_getlocation_attr(&location, steps, &indexed) == 0 &&
             dwarf_formaddr(&indexed, &address) == 0) {
    unit.variables.try_emplace(address, die);
  } else if (count == 2 && (steps[1].atom == DW_OP_form_tls_address ||
                            steps[1].atom == DW_OP_GNU_push_tls_address)) {
    unit.thread_locals.try_emplace(steps[0].number, die);
  }
}

void walk(Unit& unit, Dwarf_Die parent, Dwarf_Die owner) {
  for (Dwarf_Die die : children_of(parent)) {
    const int tag = dwarf_tag(&die);
    if (tag == DW_TAG_variable) note_variable(unit, die);
    if (tag == DW_TAG_lexical_block) walk(unit, die, owner);
    if (tag != DW_TAG_subprogram && tag != DW_TAG_namespace && !is_class(die)) continue;
    unit.parents.emplace(die.addr, owner);
    const bool declared = dwarf_hasattr(&die, DW_AT_declaration) != 0;
    if (tag == DW_TAG_subprogram && declared) continue;
    if (tag == DW_TAG_subprogram) unit.functions.add(die);
    if (is_class(die) && !declared) unit.classes.emplace(name_of(die), die);
    walk(unit, die, die);
  }
}

const Unit& unit_of(Dwarf_Die die) {
  static auto& units = *new std::map<const Dwarf_CU*, Unit>;
  const auto [entry, fresh] = units.try_emplace(die.cu);
  Dwarf_Die root;
  if (fresh && dwarf_diecu(&die, &root, nullptr, nullptr) != nullptr) {
    walk(entry->second, root, root);
  }
  return entry->second;
}

std::vector<Dwarf_Die> roots_of(Dwarf* dwarf) {
  std::vector<Dwarf_Die> roots;
  Dwarf_Die root;
  for (Dwarf_CU* unit = nullptr;
       dwarf_get_units(dwarf, unit, &unit, nullptr, nullptr, &root, nullptr) == 0;) {
    roots.push_back(root);
  }
  return roots;
}

std::optional<Dwarf_Die> root_at(Binary& binary, Dwarf_Addr address) {
  static auto& by_binary = *new std::map<const Binary*, Ranges>;
  const auto [entry, fresh] = by_binary.try_emplace(&binary);
  if (fresh) {
    for (const Dwarf_Die& root : roots_of(binary.dwarf())) entry->second.add(root);
  }
  return entry->second.find(address);
}

std::string_view text_of(Dwarf_Die die, unsigned attribute) {
  Dwarf_Attribute found;
  const char* text = dwarf_formstring(dwarf_attr_integrate(&die, attribute, &found));
  return text != nullptr ? text : "";
}

SourceLine source_line(Dwarf_Die root, const char* file, int line) {
  if (file == nullptr) return {};
  const std::filesystem::path directory(text_of(root, DW_AT_comp_dir));
  return {(directory / file).lexically_normal().string(), line};
}

SourceLine line_at(Dwarf_Die root, Dwarf_Addr address) {
  Dwarf_Line* row = dwarf_getsrc_die(&root, address);
  int line = 0;
  if (row == nullptr || dwarf_lineno(row, &line) != 0) return {};
  return source_line(root, dwarf_linesrc(row, nullptr, nullptr), line);
}

SourceLine call_site(Dwarf_Die root, Dwarf_Die inlined) {
  Dwarf_Files* files = nullptr;
  const auto file = number_of(inlined, DW_AT_call_file);
  if (!file || dwarf_getsrcfiles(&root, &files, nullptr) != 0) return {};
  return source_line(root, dwarf_filesrc(files, *file, nullptr, nullptr),
                     static_cast<int>(number_of(inlined, DW_AT_call_line).value_or(0)));
}

// The call inlined directly in `parent` whose code has the address.
std::optional<Dwarf_Die> inlined_at(Dwarf_Die parent, Dwarf_Addr address) {
  for (Dwarf_Die die : children_of(parent)) {
    const int tag = dwarf_tag(&die);
    if (tag == DW_TAG_inlined_subroutine && dwarf_haspc(&die, address) > 0) return die;
    if (tag != DW_TAG_lexical_block) continue;
    if (const auto found = inlined_at(die, address)) return found;
  }
  return std::nullopt;
}

std::string qualified_name(Dwarf_Die die) {
  const auto outer = enclosing(die);
  return (outer ? qualified_name(*outer) + "::" : "").append(name_of(die));
}

std::optional<Dwarf_Die> find_variable(Binary& binary, Dwarf_Addr key,
                                       absl::flat_hash_map<Dwarf_Addr, Dwarf_Die> Unit::*table) {
  for (const Dwarf_Die& root : roots_of(binary.dwarf())) {
    const auto& variables = unit_of(root).*table;
    if (const auto found = variables.find(key); found != variables.end()) return found->second;
  }
  return std::nullopt;
}

}  // namespace

std::vector<Scope> scopes_at(std::uintptr_t address) {
  Binary* binary = binary_at(address);
  if (binary == nullptr) return {};
  address -= binary->bias();
  const auto root = root_at(*binary, address);
  if (!root) return {};
  std::vector<Scope> scopes;
  for (auto die = unit_of(*root).functions.find(address); die;) {
    const auto inner = inlined_at(*die, address);
    scopes.push_back({*die, inner ? call_site(*root, *inner) : line_at(*root, address)});
    die = inner;
  }
  std::ranges::reverse(scopes);
  return scopes;
}

std::vector<std::pair<std::uintptr_t, SourceLine>> statements_in(Range code) {
  Binary* binary = binary_at(code.begin);
  auto root = binary != nullptr ? root_at(*binary, code.begin - binary->bias()) : std::nullopt;
  Dwarf_Lines* rows = nullptr;
  std::size_t count = 0;
  if (!root || dwarf_getsrclines(&*root, &rows, &count) != 0) return {};
  const auto start_of = [&](std::size_t row) {
    Dwarf_Addr address = 0;
    dwarf_lineaddr(dwarf_onesrcline(rows, row), &address);
    return address + binary->bias();
  };
  std::size_t at = 0;
  for (std::size_t step = std::bit_ceil(count); step > 0; step /= 2) {
    if (at + step <= count && start_of(at + step - 1) < code.begin) at += step;
  }
  std::vector<std::pair<std::uintptr_t, SourceLine>> statements;
  absl::flat_hash_map<const char*, std::string> paths;
  for (; at < count && start_of(at) < code.end; ++at) {
    Dwarf_Line* row = dwarf_onesrcline(rows, at);
    bool begins = false;
    bool ends = false;
    int line = 0;
    dwarf_linebeginstatement(row, &begins);
    dwarf_lineendsequence(row, &ends);
    dwarf_lineno(row, &line);
    if (!begins || ends || line == 0) continue;
    const auto [path, is_new] = paths.try_emplace(dwarf_linesrc(row, nullptr, nullptr));
    if (is_new) path->second = source_line(*root, path->first, line).file;
    statements.emplace_back(start_of(at), SourceLine{path->second, line});
  }
  return statements;
}

std::string_view producer_at(std::uintptr_t address) {
  Binary* binary = binary_at(address);
  const auto root = binary != nullptr ? root_at(*binary, address - binary->bias()) : std::nullopt;
  return root ? text_of(*root, DW_AT_producer) : "";
}

std::optional<Dwarf_Die> variable_at(std::uintptr_t address) {
  Binary* binary = binary_at(address);
  if (binary == nullptr || !binary->is_users()) return std::nullopt;
  return find_variable(*binary, address - binary->bias(), &Unit::variables);
}

std::optional<Dwarf_Die> thread_local_variable_at(std::size_t offset) {
  return find_variable(binaries().front(), offset, &Unit::thread_locals);
}

std::optional<Dwarf_Die> enclosing(Dwarf_Die die) {
  for (const unsigned link : {DW_AT_abstract_origin, DW_AT_specification}) {
    if (dwarf_hasattr(&die, link) == 0) continue;
    if (const auto declared = reference_of(die, link)) return enclosing(*declared);
  }
  const auto& parents = unit_of(die).parents;
  const auto found = parents.find(die.addr);
  if (found == parents.end()) return std::nullopt;
  Dwarf_Die parent = found->second;
  return dwarf_tag(&parent) == DW_TAG_compile_unit ? std::nullopt : std::optional(parent);
}

std::optional<Dwarf_Die> definition_of(Dwarf_Die declaration) {
  const std::string name = qualified_name(declaration);
  for (const Dwarf_Die& root : roots_of(dwarf_cu_getdwarf(declaration.cu))) {
    const auto [first, last] = unit_of(root).classes.equal_range(name_of(declaration));
    for (auto entry = first; entry != last; ++entry) {
      if (qualified_name(entry->second) == name) return entry->second;
    }
  }
  return std::nullopt;
}

std::string_view name_of(Dwarf_Die die) { return text_of(die, DW_AT_name); }

std::optional<Dwarf_Word> number_of(Dwarf_Die die, unsigned attribute) {
  Dwarf_Attribute found;
  Dwarf_Word number = 0;
  if (dwarf_formudata(dwarf_attr_integrate(&die, attribute, &found), &number) != 0) {
    return std::nullopt;
  }
  return number;
}

std::optional<Dwarf_Die> reference_of(Dwarf_Die die, unsigned attribute) {
  Dwarf_Attribute found;
  Dwarf_Die target;
  if (dwarf_formref_die(dwarf_attr_integrate(&die, attribute, &found), &target) == nullptr) {
    return std::nullopt;
  }
  return target;
}

std::vector<Dwarf_Die> children_of(Dwarf_Die die) {
  std::vector<Dwarf_Die> children;
  Dwarf_Die child;
  for (int end = dwarf_child(&die, &child); end == 0; end = dwarf_siblingof(&child, &child)) {
    children.push_back(child);
  }
  return children;
}

bool is_class(Dwarf_Die die) {
  const int tag = dwarf_tag(&die);
  return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

}  // namespace linsift::scheduler::symbols
