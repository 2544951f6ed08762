// Looks for inline assembly and uninstrumented libraries in the code that a test ran.
#include "symbols/audit.h"

#include <dlfcn.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>
#include <string>

#include "absl/strings/str_cat.h"
#include "symbols/binary.h"
#include "symbols/debug_info.h"
#include "symbols/frames.h"
#include "symbols/machine_code.h"

namespace linsift::scheduler::symbols {
namespace {

std::string symbol_name(std::uintptr_t address) {
  Binary* binary = binary_at(address);
  const Symbol* symbol = binary != nullptr ? binary->symbol_at(address) : nullptr;
  return symbol != nullptr ? short_name(symbol->name) : "a function with no symbol";
}

std::string phrase(const HiddenInstruction& instruction) {
  const Frames frames = user_frames({instruction.next});
  std::string text = absl::StrCat("`", instruction.text, "` in ");
  if (frames.empty() || frames[0].source.file.empty()) {
    return text + symbol_name(instruction.next - 1);
  }
  const auto& [function, source] = frames[0];
  return absl::StrCat(text, function, " (", std::filesystem::path(source.file).filename().string(),
                      ":", source.line, ")");
}

// False for a member function of a class that no entered function has in its name or its
// arguments. That is the operation of another test in the same program.
bool could_be_called(std::uintptr_t function, Binary& binary,
                     const std::set<std::uintptr_t>& entered) {
  const std::vector<Scope> scopes = scopes_at(function);
  const auto owner = scopes.empty() ? std::nullopt : enclosing(scopes.back().function);
  if (!owner || !is_class(*owner) || name_of(*owner).empty()) return true;
  const std::string name(without_arguments(name_of(*owner)));
  const std::string mangled = absl::StrCat(name.size(), name);
  return std::ranges::any_of(entered, [&](std::uintptr_t address) {
    const Symbol* symbol = binary.symbol_at(address);
    return symbol != nullptr && symbol->name.find(mangled) != symbol->name.npos;
  });
}

// g++ gives no entry hook to a function that is only assembly, so nothing tells whether one that is
// called through a pointer has run. These are all such functions whose address is taken.
std::vector<HiddenInstruction> hidden_behind_pointers(Binary& binary,
                                                      const std::set<std::uintptr_t>& entered) {
  std::vector<Function> functions;
  std::map<std::uintptr_t, HiddenInstruction> suspects;
  for (const Symbol& symbol : binary.symbols()) {
    if (!symbol.is_function) continue;
    const std::string_view producer = producer_at(symbol.address);
    if (producer.find("-fsanitize=thread") == producer.npos) continue;
    functions.push_back({symbol.address, symbol.address + symbol.size});
    const Body body = disassemble(functions.back(), Extent::kUntilEntryHook);
    if (!body.has_entry_hook && !body.hidden.empty()) suspects[symbol.address] = body.hidden[0];
  }

  std::vector<HiddenInstruction> found;
  const auto note = [&](std::span<const std::uintptr_t> taken, bool surely) {
    for (const std::uintptr_t address : taken) {
      if (suspects.contains(address) && (surely || could_be_called(address, binary, entered))) {
        found.push_back(suspects.extract(address).mapped());
      }
    }
  };
  note(binary.addresses_in_data(), true);
  for (const Function& function : functions) {
    if (suspects.empty()) break;
    note(disassemble(function, Extent::kWhole).addresses_taken, entered.contains(function.begin));
  }
  return found;
}

class Auditor {
 public:
  void read_entered(std::uintptr_t address) {
    Binary* binary = binary_at(address);
    if (binary == nullptr || !binary->is_users()) return;
    binaries_.insert(binary);
    const auto function = function_at(address);
    if (function && entered_.insert(function->begin).second) {
      read(disassemble(*function, Extent::kWhole), true);
    }
  }

  Audit finish() {
    for (Binary* binary : binaries_) {
      for (const HiddenInstruction& instruction : hidden_behind_pointers(*binary, entered_)) {
        const std::string text = phrase(instruction);
        if (!assembly_.contains(text))
          assembly_.insert(text + ", which is called through a pointer");
      }
    }
    return {{assembly_.begin(), assembly_.end()},
            {libraries_.begin(), libraries_.end()},
            {functions_.begin(), functions_.end()}};
  }

 private:
  void read(const Body& body, bool instrumented) {
    for (const HiddenInstruction& instruction : body.hidden) assembly_.insert(phrase(instruction));
    for (const Call& call : body.calls) {
      if (instrumented || call.is_jump) follow(call);
    }
  }

  void follow(const Call& call) {
    if (is_runtime_symbol(call.name)) return;
    const std::uintptr_t target = call.target != 0 ? call.target : bound_address(call.name);
    Binary* binary = target != 0 && followed_.insert(target).second ? binary_at(target) : nullptr;
    if (binary == nullptr || !binary->is_users()) return;
    if (!binary->module().instrumented) {
      libraries_.emplace(binary->module().file_name());
      return;
    }
    const Symbol* symbol = binary->symbol_at(target);
    const auto function = function_at(target);
    if (!function || (symbol != nullptr && is_runtime_symbol(symbol->name))) return;
    // If it has the hook and ran, it is among the entered.
    const Body body = disassemble(*function, Extent::kUntilEntryHook);
    if (body.has_entry_hook) return;
    // The compilers hook every function that makes a call, so this one is from a static library.
    const bool foreign = !call.is_jump && std::ranges::any_of(body.calls, [](const Call& inner) {
      return !inner.is_jump && !inner.name.starts_with("__");
    });
    if (foreign) functions_.insert(symbol_name(target));
    read(body, !foreign);
  }

  std::uintptr_t bound_address(std::string_view name) {
    const auto [entry, fresh] = bound_.try_emplace(name);
    if (fresh) entry->second = dlsym(RTLD_DEFAULT, std::string(name).c_str());
    return reinterpret_cast<std::uintptr_t>(entry->second);
  }

  std::set<Binary*> binaries_;
  std::set<std::uintptr_t> entered_;
  std::set<std::uintptr_t> followed_;
  std::map<std::string_view, void*> bound_;
  std::set<std::string> assembly_;
  std::set<std::string> libraries_;
  std::set<std::string> functions_;
};

}  // namespace
}  // namespace linsift::scheduler::symbols

namespace linsift::scheduler {

Audit audit_functions(std::span<const std::uintptr_t> entered) {
  symbols::Auditor auditor;
  for (const std::uintptr_t address : entered) auditor.read_entered(address);
  return auditor.finish();
}

}  // namespace linsift::scheduler
