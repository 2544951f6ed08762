// Tells the user's code from the standard library's and linsift's, and names its functions.
#include "symbols/frames.h"

#include <dwarf.h>

#include <algorithm>
#include <map>
#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "symbols/binary.h"
#include "symbols/describe.h"

namespace linsift::scheduler::symbols {
namespace {

constexpr std::size_t kMaxFrames = 24;  // A stack overflow has thousands.

bool is_plumbing_symbol(std::string_view symbol) {
  if (is_runtime_symbol(symbol)) return true;
  if (!symbol.starts_with("_Z")) return false;
  symbol.remove_prefix(std::min(symbol.find_first_not_of("_ZNKVL"), symbol.size()));
  return symbol.starts_with('S') || symbol.starts_with("9__gnu_cxx") ||
         symbol.starts_with("18__gthread") || symbol.starts_with("20__gthread");
}

// Whether it declares std::atomic, boost::atomic or the built-ins under them.
bool is_atomic_header(std::string_view path) {
  constexpr std::string_view kParts[] = {"/bits/atomic_base.h", "/__atomic/", "/boost/atomic/",
                                         "/linsift/detail/instrument.h"};
  return path.ends_with("/atomic") ||
         std::ranges::any_of(kParts, [&](auto part) { return path.find(part) != path.npos; });
}

std::string function_name(Dwarf_Die function) {
  std::string name(without_arguments(name_of(function)));
  const auto owner = enclosing(function);
  const bool member = owner && is_class(*owner);
  const std::string_view type = member ? without_arguments(name_of(*owner)) : "";
  if (!type.empty()) return std::string(type) + "::" + name;
  return name == "operator()" ? "lambda" : name;
}

bool is_named_like_an_atomic_operation(std::string_view name) {
  return name == "load" || name == "store" || name == "exchange" || name == "operator=" ||
         name.starts_with("compare_exchange") || name.starts_with("fetch_");
}

Caller find_caller(std::uintptr_t address) {
  Caller caller;
  Binary* binary = binary_at(address);
  if (binary == nullptr || !binary->is_users()) return caller;
  const Symbol* symbol = binary->symbol_at(address);
  caller.scopes = scopes_at(address);
  if (caller.scopes.empty()) {
    if (symbol == nullptr) {
      caller.frames.emplace_back();
    } else if (!is_plumbing_symbol(symbol->name)) {
      caller.frames.push_back({short_name(symbol->name), {}});
    }
  }
  for (const auto& [function, source] : caller.scopes) {
    if (source.file.empty() || is_plumbing_file(source.file)) continue;
    // g++'s bridge from a function pointer to a lambda.
    if (name_of(function) == "_FUN") continue;
    if (caller.frames.empty() &&
        is_named_like_an_atomic_operation(without_arguments(name_of(function)))) {
      caller.forwarder = enclosing(function);
    }
    Frame frame{function_name(function), source};
    // clang gives line 0 to code that it merged from two lines. The function's is near.
    if (source.line == 0) {
      frame.source.line = static_cast<int>(number_of(function, DW_AT_decl_line).value_or(0));
    }
    caller.frames.push_back(std::move(frame));
  }
  return caller;
}

}  // namespace

bool is_plumbing_file(std::string_view path) {
  constexpr std::string_view kFolders[] = {
      "/include/c++/", "-gnu/c++/",         "-gnu/bits/",        "/usr/include/bits/", "/lib/gcc/",
      "/lib/clang/",   "/compiler-rt/lib/", "/include/linsift/", "/boost/atomic/"};
  return std::ranges::any_of(kFolders, [&](auto folder) { return path.find(folder) != path.npos; });
}

const Caller& caller_of(std::uintptr_t return_address) {
  static auto& callers = *new std::map<std::uintptr_t, Caller>;
  const auto [entry, fresh] = callers.try_emplace(return_address);
  if (fresh) entry->second = find_caller(return_address - 1);
  return entry->second;
}

void add_library_line(const CallStack& stack, Frame& innermost) {
  for (const std::uintptr_t address : stack) {
    for (const auto& [function, source] : caller_of(address).scopes) {
      if (source.file.empty() || is_atomic_header(source.file)) continue;
      if (!is_plumbing_file(source.file)) return;
      if (source.file.find("/c++/") == std::string::npos) continue;
      innermost.library_function = "std::" + function_name(function);
      innermost.library_source = source;
      return;
    }
  }
}

Frames user_frames(const CallStack& stack) {
  Frames frames;
  for (const std::uintptr_t address : stack) {
    for (const Frame& frame : caller_of(address).frames) {
      if (frames.size() == kMaxFrames) return frames;
      frames.push_back(frame);
    }
  }
  return frames;
}
}  // namespace linsift::scheduler::symbols

namespace linsift::scheduler {

SourceLine atomic_line(const CallStack& stack) {
  std::vector<std::string_view> library;
  for (const std::uintptr_t address : stack) {
    const symbols::Caller& caller = symbols::caller_of(address);
    for (const auto& [function, source] : caller.scopes) {
      if (source.file.empty()) continue;
      if (!symbols::is_plumbing_file(source.file)) break;
      library.push_back(source.file);
    }
    if (caller.frames.empty()) continue;
    const bool chosen = library.empty() || (symbols::is_atomic_header(library.front()) &&
                                            symbols::is_atomic_header(library.back()));
    return chosen ? caller.frames.front().source : SourceLine{};
  }
  return {};
}

Frame innermost_frame(const CallStack& stack) {
  for (const std::uintptr_t address : stack) {
    for (const auto& [function, source] : symbols::caller_of(address).scopes) {
      if (symbols::is_atomic_header(source.file)) continue;
      return {std::string(symbols::name_of(function)), source};
    }
  }
  return {};
}

std::string function_name_at(std::uintptr_t return_address) {
  symbols::Binary* binary = symbols::binary_at(return_address - 1);
  const symbols::Symbol* symbol =
      binary != nullptr ? binary->symbol_at(return_address - 1) : nullptr;
  return symbol != nullptr ? symbols::short_name(symbol->name) : "a function with no symbol";
}

std::string describe_code(std::uintptr_t return_address) {
  const Frames& frames = symbols::caller_of(return_address).frames;
  if (frames.empty() || frames[0].source.file.empty()) return function_name_at(return_address);
  const std::string& function = frames[0].function;
  const auto& source = frames[0].source;
  return absl::StrCat(function, " (", source.file.substr(source.file.rfind('/') + 1), ":",
                      source.line, ")");
}

SourceLine user_line(const CallStack& stack) {
  for (const std::uintptr_t address : stack) {
    const Frames& frames = symbols::caller_of(address).frames;
    if (!frames.empty()) return frames.front().source;
  }
  return {};
}

}  // namespace linsift::scheduler
