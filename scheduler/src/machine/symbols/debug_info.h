// Finds functions, variables and types in a binary's DWARF.
//
// libdw's own look-ups need .debug_aranges, which clang leaves out, and miss functions of local
// classes, such as lambdas. So each unit is walked once, when it is first needed.
#pragma once

#include <elfutils/libdw.h>

#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "execution/trace.h"
#include "platform/modules.h"

namespace linsift::scheduler::symbols {

// A function that is running at some address, inlined or not.
struct Scope {
  Dwarf_Die function;
  SourceLine source;
};

// Innermost first. Empty without debug information.
std::vector<Scope> scopes_at(std::uintptr_t address);
// Where the statements in one function's code begin, by address.
std::vector<std::pair<std::uintptr_t, SourceLine>> statements_in(Range code);
// The options with which g++ compiled the code at this address, after its own name.
std::string_view producer_at(std::uintptr_t address);
// The variable that starts at this address, or at this offset in the executable's thread-locals.
std::optional<Dwarf_Die> variable_at(std::uintptr_t address);
std::optional<Dwarf_Die> thread_local_variable_at(std::size_t offset);

// The namespace, class or function in which a function or type was declared.
std::optional<Dwarf_Die> enclosing(Dwarf_Die die);
// For a class that its unit only declares, the definition in another.
std::optional<Dwarf_Die> definition_of(Dwarf_Die declaration);

// Attributes, which an entry may have from its declaration or from what it is an instance of.
std::string_view name_of(Dwarf_Die die);
std::optional<Dwarf_Word> number_of(Dwarf_Die die, unsigned attribute);
std::optional<Dwarf_Die> reference_of(Dwarf_Die die, unsigned attribute);
std::vector<Dwarf_Die> children_of(Dwarf_Die die);
bool is_class(Dwarf_Die die);

}  // namespace linsift::scheduler::symbols
