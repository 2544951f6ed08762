// Reads the symbols of the files that this process has loaded.
#include "symbols/binary.h"

#include <cxxabi.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <gelf.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <initializer_list>
#include <memory>
#include <tuple>

#include "absl/strings/str_replace.h"

namespace linsift::scheduler::symbols {
namespace {

bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&](auto prefix) { return text.starts_with(prefix); });
}

const Symbol* covering(const std::vector<Symbol>& symbols, std::uintptr_t address) {
  const auto next = std::ranges::upper_bound(symbols, address, {}, &Symbol::address);
  if (next == symbols.begin()) return nullptr;
  const Symbol& symbol = *std::prev(next);
  return address < symbol.address + symbol.size ? &symbol : nullptr;
}

void sort_symbols(std::vector<Symbol>& symbols) {
  // A sanitizer's `malloc` is an alias of `__interceptor_malloc`, which says whose it is.
  std::ranges::sort(symbols, [](const Symbol& a, const Symbol& b) {
    if (a.address != b.address) return a.address < b.address;
    return std::tuple(!a.name.starts_with("__"), a.name) <
           std::tuple(!b.name.starts_with("__"), b.name);
  });
  const auto same = [](const Symbol& a, const Symbol& b) { return a.address == b.address; };
  symbols.erase(std::unique(symbols.begin(), symbols.end(), same), symbols.end());
}

GElf_Shdr header_of(Elf_Scn* section) {
  GElf_Shdr header{};
  gelf_getshdr(section, &header);
  return header;
}

std::deque<Binary>& known_binaries() {
  static auto& known = *new std::deque<Binary>;
  return known;
}

}  // namespace

void Binary::open() {
  if (std::exchange(opened_, true)) return;
  const std::string path(module_.path.empty() ? "/proc/self/exe" : module_.path);
  const int file = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return;
  elf_version(EV_CURRENT);
  elf_ = elf_begin(file, ELF_C_READ_MMAP, nullptr);
  elf_cntl(elf_, ELF_C_FDREAD);
  close(file);
}

void Binary::read_tables() {
  if (std::exchange(has_tables_, true)) return;
  open();
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf_, section)) != nullptr;) {
    const auto type = header_of(section).sh_type;
    if (type == SHT_SYMTAB || type == SHT_DYNSYM) read_symbols(section);
  }
  for (const auto& [slot, name] : module_.imports()) imports_[slot] = name;
  sort_symbols(symbols_);
  sort_symbols(thread_locals_);
}

void Binary::read_symbols(Elf_Scn* section) {
  const auto strings = header_of(section).sh_link;
  Elf_Data* data = elf_getdata(section, nullptr);
  GElf_Sym entry;
  for (int i = 0; gelf_getsym(data, i, &entry) != nullptr; ++i) {
    const char* text = elf_strptr(elf_, strings, entry.st_name);
    const std::string_view name = text != nullptr ? text : "";
    if (entry.st_shndx == SHN_UNDEF || entry.st_size == 0) continue;
    const int type = GELF_ST_TYPE(entry.st_info);
    if (type == STT_TLS) thread_locals_.push_back({entry.st_value, entry.st_size, name});
    if (type == STT_FUNC || type == STT_OBJECT) {
      symbols_.push_back({bias() + entry.st_value, entry.st_size, name, type == STT_FUNC});
    }
  }
}

const std::vector<Symbol>& Binary::symbols() {
  read_tables();
  return symbols_;
}

const Symbol* Binary::symbol_at(std::uintptr_t address) { return covering(symbols(), address); }

std::pair<const Symbol*, std::size_t> Binary::thread_local_at(std::size_t below) {
  read_tables();
  const std::size_t offset = -module_.local_offset - below;
  const Symbol* symbol = offset < module_.local_size ? covering(thread_locals_, offset) : nullptr;
  return {symbol, symbol != nullptr ? offset - symbol->address : 0};
}

std::string_view Binary::import_at(std::uintptr_t slot) {
  read_tables();
  const auto found = imports_.find(slot);
  return found != imports_.end() ? found->second : std::string_view();
}

std::vector<Range> Binary::function_symbols() {
  open();
  std::vector<Range> functions;
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf_, section)) != nullptr;) {
    const auto type = header_of(section).sh_type;
    if (type != SHT_SYMTAB && type != SHT_DYNSYM) continue;
    Elf_Data* data = elf_getdata(section, nullptr);
    GElf_Sym entry;
    for (int i = 0; gelf_getsym(data, i, &entry) != nullptr; ++i) {
      if (GELF_ST_TYPE(entry.st_info) != STT_FUNC || entry.st_size == 0) continue;
      functions.push_back({bias() + entry.st_value, bias() + entry.st_value + entry.st_size});
    }
  }
  return functions;
}

bool Binary::has_comment(std::string_view words) {
  open();
  std::size_t names = 0;
  elf_getshdrstrndx(elf_, &names);
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf_, section)) != nullptr;) {
    const char* name = elf_strptr(elf_, names, header_of(section).sh_name);
    if (name == nullptr || name != std::string_view(".comment")) continue;
    const Elf_Data* data = elf_getdata(section, nullptr);
    const std::string_view text(static_cast<const char*>(data->d_buf), data->d_size);
    return text.find(words) != text.npos;
  }
  return false;
}

Dwarf* Binary::dwarf() {
  open();
  if (!dwarf_) dwarf_ = elf_ != nullptr ? dwarf_begin_elf(elf_, DWARF_C_READ, nullptr) : nullptr;
  return *dwarf_;
}

std::deque<Binary>& binaries() {
  std::deque<Binary>& known = known_binaries();
  const Modules modules = Modules::loaded();
  for (const Module& module : modules.all()) {
    const auto same = [&](const Binary& binary) { return binary.bias() == module.base; };
    if (std::ranges::none_of(known, same)) known.emplace_back(module);
  }
  return known;
}

Binary* binary_at(std::uintptr_t address) {
  const auto among = [&](std::deque<Binary>& list) {
    const auto found =
        std::ranges::find_if(list, [&](auto& m) { return m.module().image.contains(address); });
    return found != list.end() ? &*found : nullptr;
  };
  Binary* binary = among(known_binaries());
  Dl_info unused;
  const bool is_new = binary == nullptr && dladdr(reinterpret_cast<void*>(address), &unused) != 0;
  return is_new ? among(binaries()) : binary;
}

std::string_view without_arguments(std::string_view name) {
  if (name.starts_with("operator")) return name.substr(0, name.find('<', sizeof "operator<"));
  return name.substr(0, name.find('<'));
}

std::string short_name(std::string_view symbol) {
  std::string mangled(symbol.substr(0, symbol.find_first_of(".@")));  // `.cold`, `@GLIBC_2.2`.
  if (!mangled.starts_with("_Z")) return mangled;
  const std::unique_ptr<char, decltype(&std::free)> full(
      abi::__cxa_demangle(mangled.c_str(), nullptr, nullptr, nullptr), &std::free);
  if (!full) return mangled;

  std::string name;
  int depth = 0;
  for (const char c : std::string_view(full.get())) {
    if (c == '<' || c == '(' || c == '{' || c == '[') {
      ++depth;
    } else if (c == '>' || c == ')' || c == '}' || c == ']') {
      depth = std::max(depth - 1, 0);
    } else if (depth == 0) {
      name += c;
    }
  }
  name = absl::StrReplaceAll(name, {{" const", ""}, {" volatile", ""}, {" &&", ""}, {" &", ""}});
  if (name.ends_with("::::operator")) return "lambda";
  // Drops a return type, but not the first words of "vtable for X".
  const std::size_t start = name.rfind(' ') + 1;
  const bool special = mangled.starts_with("_ZT") || mangled.starts_with("_ZG");
  std::string_view path = std::string_view(name).substr(start);
  const std::size_t last = path.rfind("::");
  const std::size_t outer = last == path.npos || last == 0 ? last : path.rfind("::", last - 1);
  if (outer != path.npos) path.remove_prefix(outer + 2);
  if (path.starts_with("::")) path.remove_prefix(2);  // What is left of an unnamed scope.
  return name.substr(0, special ? start : 0).append(path);
}

bool is_runtime_symbol(std::string_view symbol) {
  return starts_with_any(
      symbol, {"__", "_start", "_Unwind_", "Annotate", "_Znw", "_Zna", "_Zdl", "_Zda", "_ZTW",
               "_ZTH", "_ZN6__tsan", "_ZN11__sanitizer", "_ZN7linsift", "_ZNK7linsift",
               "_ZZN7linsift", "_ZZNK7linsift", "linsift_"});
}

}  // namespace linsift::scheduler::symbols
