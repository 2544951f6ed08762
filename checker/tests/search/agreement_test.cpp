// The checker against brute force, on seeded histories of every built-in model.
#include <gtest/gtest.h>

#include <algorithm>

#include "decide/checker.h"
#include "decide/codebook.h"
#include "models/catalog.h"
#include "search/search.h"
#include "support/brute_force.h"
#include "support/generator.h"
#include "support/soak.h"

namespace linsift::checker {
namespace {

using reference::listing;

// The checker leaves preparation out for short histories, so this asks the search itself.
bool is_legal_with_preparation(const AnyModel& model, const History& history) {
  Codebook codebook(model.specification());
  EXPECT_TRUE(codebook.read(history).ok());
  const Part part = codebook.part(history);
  const std::unique_ptr<Machine> machine = model.specification().machine();
  ExtraOrder links;
  EXPECT_TRUE(links.find(part));
  Search search(*machine);
  search.begin(part, links.edges(), true);
  Budget budget;
  if (search.run(budget, UINT64_MAX) != Search::Progress::kLegal) return false;
  EXPECT_TRUE(WitnessChecker().confirms(part, links.edges(), *machine, search.moves()))
      << listing(history);
  return true;
}

void compare(int most, std::uint64_t count,
             bool (*oracle)(const reference::Model&, const History&)) {
  for (const reference::Model& model : reference::all_models()) {
    SCOPED_TRACE(name_of(model.real()).value_or(""));
    Checker automatic(model.real());
    Checker searching(model.real(), {.algorithm = Algorithm::kSearch, .wants_witness = false});
    Decision decision;
    std::uint64_t illegal = 0;
    for (std::uint64_t seed = 0; seed < count; ++seed) {
      const History history = reference::draw_any(model, most, seed);
      if (std::ranges::all_of(history.operations, &Operation::pending)) continue;
      const bool legal = oracle(model, history);
      illegal += legal ? 0 : 1;
      const Verdict expected = legal ? Verdict::kLinearizable : Verdict::kNotLinearizable;
      ASSERT_EQ(searching.check(history, decision), absl::OkStatus()) << listing(history);
      ASSERT_EQ(decision.verdict, expected) << listing(history);
      ASSERT_EQ(automatic.check(history, decision), absl::OkStatus());
      ASSERT_EQ(decision.verdict, expected) << listing(history);
      ASSERT_TRUE(!legal || reference::is_witness(model, history, decision.witness))
          << listing(history);
      ASSERT_EQ(is_legal_with_preparation(model.real(), history), legal) << listing(history);
    }
    EXPECT_GT(illegal, count / 6);
    EXPECT_LT(illegal, count - count / 6);
  }
}

TEST(Agreement, WithBruteForceOnSmallHistories) {
  compare(8, scaled(5000), reference::brute_force);
}

TEST(Agreement, WithAPlainSearchOnMediumHistories) {
  compare(14, scaled(300), reference::plain_search);
}

// Long enough for preparation on each key, for monitors, and for many pending operations of a
// class.
TEST(Agreement, WithAPlainSearchOnRegistersAndKeys) {
  for (const char* name : {"register", "mutex", "counter", "kv", "map", "queue(2)"}) {
    const reference::Model model(name);
    Checker checker(model.real());
    Decision decision;
    for (std::uint64_t seed = 0; seed < scaled(120); ++seed) {
      const bool appends = model.family() == Family::kKv;
      const History history = reference::draw(model,
                                              {.operations = 40,
                                               .threads = 2,
                                               .values = 3,
                                               .keys = 1,
                                               .tick = seed % 4 == 0 ? 3 : 1,
                                               .pending = appends ? 40 : 140,
                                               .damage = static_cast<int>(seed % 3)},
                                              seed);
      ASSERT_EQ(checker.check(history, decision), absl::OkStatus());
      ASSERT_EQ(decision.verdict == Verdict::kLinearizable, reference::plain_search(model, history))
          << name << listing(history);
    }
  }
}

}  // namespace
}  // namespace linsift::checker
