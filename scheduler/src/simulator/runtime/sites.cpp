#include "runtime/sites.h"

#include <algorithm>
#include <tuple>

#include "races/sanitizer.h"
#include "runtime/runtime.h"
#include "symbols/atomic_sites.h"
#include "symbols/describe.h"

namespace linsift::scheduler {

MemoryOrder Sites::visit(AccessKind kind, MemoryOrder order) {
  const auto [entry, is_new] = reached_.try_emplace({me().place(), kind, order});
  SourceLine& source = entry->second;
  if (is_new) {
    const sanitizer::Unchecked unchecked;
    source = atomic_line(me().calls.stack(me().site));
  }
  for (const Mutation& mutation : rt.settings->mutations) {
    if (mutation.line == source.line && mutation.kind == kind && mutation.from == order &&
        mutation.file == source.file) {
      return mutation.to;
    }
  }
  return order;
}

const AddedFence* Sites::added_fence() {
  const std::optional<AddedFence>& fence = rt.settings->fence;
  if (!fence) return nullptr;
  const auto [entry, is_new] = user_lines_.try_emplace(me().place());
  if (is_new) {
    const sanitizer::Unchecked unchecked;
    entry->second = user_line(me().calls.stack(me().site));
  }
  return entry->second.line == fence->line && entry->second.file == fence->file ? &*fence : nullptr;
}

std::vector<AtomicSite> Sites::list() const {
  std::vector<AtomicSite> sites;
  for (const auto& [key, source] : reached_) {
    if (source.file.empty()) continue;
    sites.push_back({source.file, source.line, std::get<1>(key), std::get<2>(key), true});
  }
  static const auto& compiled = *new std::vector(static_atomic_sites());
  for (const AtomicSite& site : compiled) {
    const bool was_reached = std::ranges::any_of(sites, [&](const AtomicSite& other) {
      return other.reached && other.line == site.line && other.kind == site.kind &&
             other.file == site.file && (!site.order || site.order == other.order);
    });
    if (!was_reached) sites.push_back(site);
  }
  const auto key = [](const AtomicSite& site) {
    return std::tie(site.file, site.line, site.kind, site.order);
  };
  std::ranges::sort(sites, {}, key);
  sites.erase(std::unique(sites.begin(), sites.end(),
                          [&](const auto& a, const auto& b) { return key(a) == key(b); }),
              sites.end());
  return sites;
}

}  // namespace linsift::scheduler
