// Merges the remarks of several processes into an order that does not depend on them.
#include "explore/runner.h"

#include <algorithm>
#include <tuple>

namespace linsift::checker {
namespace {

using scheduler::AtomicSite;

void unite(std::vector<std::string>& all, const std::vector<std::string>& more) {
  all.insert(all.end(), more.begin(), more.end());
  std::ranges::sort(all);
  all.erase(std::unique(all.begin(), all.end()), all.end());
}

}  // namespace

void Remarks::add(const Remarks& other) {
  unite(audit.assembly, other.audit.assembly);
  unite(audit.libraries, other.audit.libraries);
  unite(audit.functions, other.audit.functions);
  suppressed_races = std::max(suppressed_races, other.suppressed_races);

  sites.insert(sites.end(), other.sites.begin(), other.sites.end());
  std::ranges::sort(sites, {}, [](const AtomicSite& site) {
    return std::tuple<const std::string&, int, scheduler::AccessKind, bool, int, bool>(
        site.file, site.line, site.kind, !site.order,
        site.order ? static_cast<int>(*site.order) : 0, !site.reached);
  });
  // A site whose order is unknown is one that another process may have reached.
  const auto repeats = [](const AtomicSite& a, const AtomicSite& b) {
    return a.file == b.file && a.line == b.line && a.kind == b.kind &&
           (!b.order || a.order == b.order);
  };
  sites.erase(std::unique(sites.begin(), sites.end(), repeats), sites.end());
}

}  // namespace linsift::checker
