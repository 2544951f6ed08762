// The steps by which a memory order weakens.
#include "mutate/mutant.h"

#include <set>
#include <string_view>

namespace linsift::checker {

using scheduler::AccessKind;
using scheduler::MemoryOrder;

std::vector<MemoryOrder> weakenings(AccessKind kind, MemoryOrder order) {
  using enum MemoryOrder;
  if (order == kRelaxed) return {};
  if (order < kAcqRel) return {kRelaxed};
  if (scheduler::only_reads(kind)) return {kAcquire};
  if (kind == AccessKind::kStore) return {kRelease};
  if (order == kSeqCst) return {kAcqRel};
  return {kAcquire, kRelease};
}

std::vector<Mutant> plan_mutants(const std::vector<scheduler::AtomicSite>& sites) {
  std::vector<Mutant> mutants;
  std::set<std::string_view> used_files;
  for (const scheduler::AtomicSite& site : sites) {
    if (site.reached) used_files.insert(site.file);
  }
  for (const scheduler::AtomicSite& site : sites) {
    const bool installed =
        site.file.starts_with("/usr/include/") || site.file.starts_with("/usr/local/include/");
    if (installed && !used_files.contains(site.file)) continue;
    if (!site.order) {
      mutants.push_back({.site = site, .weakened = std::nullopt});
      continue;
    }
    for (const MemoryOrder weakened : weakenings(site.kind, *site.order)) {
      mutants.push_back({.site = site, .weakened = weakened});
    }
  }
  return mutants;
}

}  // namespace linsift::checker
