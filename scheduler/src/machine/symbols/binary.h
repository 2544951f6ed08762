// Binary: the file of a Module, for what the loader does not map: symbols and debug information.
//
// Files are read with libelf and libdw alone. libdwfl would look elsewhere for debug information,
// the network included, and a report would then depend on the machine.
#pragma once

#include <elfutils/libdw.h>

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "platform/modules.h"

namespace linsift::scheduler::symbols {

struct Symbol {
  std::uintptr_t address = 0;  // For a thread-local, from the start of its binary's block.
  std::size_t size = 0;
  std::string_view name;  // Mangled.
  bool is_function = false;
};

class Binary {
 public:
  explicit Binary(Module module) : module_(std::move(module)) {}

  const Module& module() const { return module_; }
  // What to add to an address in the file.
  std::uintptr_t bias() const { return module_.base; }
  bool is_users() const { return module_.owner == Module::Owner::kUser; }

  // Functions and variables, by address.
  const std::vector<Symbol>& symbols();
  // The one that covers the address, or null. Of aliases, one with a reserved name.
  const Symbol* symbol_at(std::uintptr_t address);
  // The executable's thread-local that lies so far below the thread pointer, and how far into it.
  std::pair<const Symbol*, std::size_t> thread_local_at(std::size_t below);
  // The name that the loader binds at this entry of the offset table. Empty if it is none.
  std::string_view import_at(std::uintptr_t slot);
  // Where its functions lie, in no order. It is much quicker than symbols().
  std::vector<Range> function_symbols();
  // Whether a tool that made it has left these words in it.
  bool has_comment(std::string_view words);
  // Null without debug information.
  Dwarf* dwarf();

 private:
  void open();
  void read_tables();
  void read_symbols(Elf_Scn* section);

  Module module_;
  bool opened_ = false;
  bool has_tables_ = false;
  Elf* elf_ = nullptr;
  std::optional<Dwarf*> dwarf_;
  std::vector<Symbol> symbols_;
  std::vector<Symbol> thread_locals_;
  absl::flat_hash_map<std::uintptr_t, std::string_view> imports_;
};

// The executable comes first. They are never unloaded.
std::deque<Binary>& binaries();
// Null if the address is in none.
Binary* binary_at(std::uintptr_t address);

// `Stack::pop` for the symbol of `int lib::Stack<int>::pop(int&) const`.
std::string short_name(std::string_view symbol);
// `Stack` for `Stack<int>`.
std::string_view without_arguments(std::string_view name);
// Whether the symbol is the compiler's, a runtime's or linsift's, wherever it was linked.
bool is_runtime_symbol(std::string_view symbol);

}  // namespace linsift::scheduler::symbols
