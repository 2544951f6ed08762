// Binary: the executable or a shared library, as this process has loaded it.
//
// Files are read with libelf and libdw alone. libdwfl would look elsewhere for debug information,
// the network included, and a report would then depend on the machine.
#pragma once

#include <elfutils/libdw.h>
#include <link.h>

#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"

namespace linsift::scheduler::symbols {

struct Symbol {
  std::uintptr_t address = 0;  // For a thread-local, from the start of its binary's block.
  std::size_t size = 0;
  std::string_view name;  // Mangled.
  bool is_function = false;
};

class Binary {
 public:
  explicit Binary(const dl_phdr_info& info);

  bool contains(std::uintptr_t address) const { return address >= begin_ && address < end_; }
  // What to add to an address in the file.
  std::uintptr_t bias() const { return bias_; }
  std::string_view file_name() const;
  // False for the C and C++ runtimes, ThreadSanitizer's and linsift's own.
  bool is_users() const { return is_users_; }
  bool is_instrumented();

  // Functions and variables, by address.
  const std::vector<Symbol>& symbols();
  // The one that covers the address, or null. Of aliases, one with a reserved name.
  const Symbol* symbol_at(std::uintptr_t address);
  // The executable's thread-local that lies so far below the thread pointer, and how far into it.
  std::pair<const Symbol*, std::size_t> thread_local_at(std::size_t below);
  // The name that the loader binds at this entry of the offset table. Empty if it is none.
  std::string_view import_at(std::uintptr_t slot);
  // The binary's own addresses that its data holds: virtual functions, for instance.
  std::span<const std::uintptr_t> addresses_in_data();
  // Null without debug information.
  Dwarf* dwarf();

 private:
  void open();
  void read_symbols(Elf_Scn* section);
  void read_relocations(Elf_Scn* section);

  std::string path_;
  std::uintptr_t bias_ = 0;
  std::uintptr_t begin_ = UINTPTR_MAX;
  std::uintptr_t end_ = 0;
  std::size_t thread_block_ =
      0;  // Its size. Only the executable's has a place known from its file.
  bool is_users_ = true;
  bool opened_ = false;
  bool instrumented_ = false;
  Elf* elf_ = nullptr;
  std::optional<Dwarf*> dwarf_;
  std::vector<Symbol> symbols_;
  std::vector<Symbol> thread_locals_;
  absl::flat_hash_map<std::uintptr_t, std::string_view> imports_;
  std::vector<std::uintptr_t> addresses_in_data_;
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
