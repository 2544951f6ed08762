// The list of atomic sites, and the short names of symbols.
#include "symbols/atomic_sites.h"

#include <gmock/gmock.h>

#include <string>

#include "symbols/binary.h"
#include "symbols/recorder.h"

namespace linsift::scheduler {
namespace {

TEST(AtomicSites, AreListedWhetherOrNotTheyRan) {
  const std::vector<AtomicSite> sites = static_atomic_sites();
  const auto has = [&](const std::string& word, AccessKind kind, MemoryOrder order) {
    return std::ranges::any_of(sites, [&, line = line_marked(word)](const AtomicSite& site) {
      return site.line == line && site.kind == kind && site.order == order;
    });
  };
  EXPECT_TRUE(has("push-load", AccessKind::kLoad, MemoryOrder::kAcquire));
  EXPECT_TRUE(has("push-store", AccessKind::kStore, MemoryOrder::kRelease));
  EXPECT_TRUE(has("never-run", AccessKind::kFence, MemoryOrder::kAcqRel));
  for (const AtomicSite& site : sites) EXPECT_THAT(site.file, testing::EndsWith("/specimens.cpp"));
}

TEST(ShortName, DropsArgumentsAndOuterScopes) {
  const std::pair<const char*, const char*> kCases[] = {
      {"main", "main"},
      {"_ZNK3lib5StackIiE3popERi", "Stack::pop"},
      {"_ZN3lib5StackIiE3popERi.cold", "Stack::pop"},
      {"_Z3maxIiET_S0_S0_", "max"},
      {"_ZN12_GLOBAL__N_15countE", "count"},
      {"_ZZ4mainENKUlvE_clEv", "lambda"},
      {"_ZZ3getvE8instance", "get::instance"},
      {"_ZZNK1A3getEvE8instance", "get::instance"},
      {"_ZGVZ3getvE8instance", "guard variable for get::instance"},
      {"_ZTV4Node", "vtable for Node"},
  };
  for (const auto& [symbol, name] : kCases) EXPECT_EQ(symbols::short_name(symbol), name);
}

}  // namespace
}  // namespace linsift::scheduler
