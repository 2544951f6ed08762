// The local search, the counting and the relaxation against a plain search, and all of them
// together on long histories.
#include <gtest/gtest.h>

#include <algorithm>

#include "decide/checker.h"
#include "decide/codebook.h"
#include "linsift/random.h"
#include "models/built_in.h"
#include "models/catalog.h"
#include "search/search.h"
#include "sequence/counting.h"
#include "sequence/local_search.h"
#include "sequence/relaxation.h"
#include "support/brute_force.h"
#include "support/generator.h"
#include "support/recording.h"
#include "support/soak.h"

namespace linsift::checker {
namespace {

using reference::listing;
using reference::Recording;

struct Subject {
  const History& history;
  bool legal;
  const Part& part;
  std::span<const History::Edge> links;
  Machine& machine;
  const Actions& actions;
};

// Visits seeded histories of each collection, as the solver would hand them on.
template <class Visit>
void for_each_history(Visit visit) {
  for (const reference::Model& model : reference::all_models()) {
    if (operations_of(model.family()).empty()) continue;
    SCOPED_TRACE(name_of(model.real()).value_or(""));
    Codebook codebook(model.real().specification());
    const std::unique_ptr<Machine> machine = model.real().specification().machine();
    Search search(*machine);
    ExtraOrder links;
    for (std::uint64_t seed = 0; seed < scaled(300) && !testing::Test::HasFailure(); ++seed) {
      const History history = reference::draw_any(model, 12, seed);
      ASSERT_TRUE(codebook.read(history).ok());
      const Part part = codebook.part(history);
      ASSERT_TRUE(links.find(part));
      search.begin(part, links.edges(), true);
      const std::optional<Actions> actions =
          Actions::of(part, *machine, search.calls(), search.intervals());
      if (!actions) continue;
      visit(Subject{history, reference::plain_search(model, history), part, links.edges(), *machine,
                    *actions});
    }
  }
}

TEST(LocalSearch, FindsAWitnessOfNearlyAllThatIsLegalAndOfNothingElse) {
  std::uint64_t legal = 0;
  std::uint64_t found = 0;
  for_each_history([&](const Subject& subject) {
    if (subject.actions.layout == Layout::kOther) return;
    LocalSearch search(
        subject.actions, subject.links,
        legal % 2 == 0 ? LocalSearch::Pending::kHadNoEffect : LocalSearch::Pending::kTookEffect);
    Budget budget;
    legal += subject.legal ? 1 : 0;
    if (!search.run(budget, subject.legal ? 200'000 : 8'000)) return;
    ++found;
    ASSERT_TRUE(subject.legal) << listing(subject.history);
    ASSERT_TRUE(
        WitnessChecker().confirms(subject.part, subject.links, subject.machine, search.witness()))
        << listing(subject.history);
  });
  EXPECT_GT(legal, scaled(800));
  EXPECT_GT(found, legal * 98 / 100);
}

TEST(Relaxation, RejectsMostThatIsIllegalAndNothingElse) {
  std::uint64_t illegal = 0;
  std::uint64_t miscounted = 0;
  std::uint64_t refuted = 0;
  std::uint64_t refuted_in_part = 0;
  Random random(1);
  for_each_history([&](const Subject& subject) {
    const auto refutes = [&](std::int64_t from, std::int64_t to, Detail detail) {
      Budget budget;
      const bool rejects =
          refute_between(subject.actions, subject.links, from, to, detail, budget).has_value();
      EXPECT_FALSE(rejects && subject.legal) << from << " to " << to << listing(subject.history);
      return rejects ? 1 : 0;
    };
    const bool is_miscounted = first_miscounted(subject.actions).has_value();
    EXPECT_FALSE(is_miscounted && subject.legal) << listing(subject.history);
    const std::vector<Operation>& all = subject.history.operations;
    const std::int64_t from = all[random.below(all.size())].ret;
    const std::int64_t to = from + static_cast<std::int64_t>(random.below(30));
    refutes(from, to, Detail::kSizes);
    refutes(INT64_MIN, to, Detail::kSizes);
    if (subject.actions.layout != Layout::kRow) return;
    illegal += subject.legal ? 0 : 1;
    miscounted += is_miscounted ? 1 : 0;
    refuted += refutes(INT64_MIN, INT64_MAX - 1, Detail::kValues);
    refuted_in_part += refutes(from, to, Detail::kValues);
  });
  EXPECT_GT(illegal, scaled(300));
  EXPECT_GT(miscounted, illegal / 2);
  EXPECT_GT(refuted, illegal * 95 / 100);
  EXPECT_GT(refuted_in_part, illegal / 5);
}

TEST(Checker, DecidesWhatRecordersGive) {
  int violations = 0;
  const std::vector<std::string> shapes = Recording::ordinary_shapes();
  for (std::size_t seed = 0; seed < scaled(shapes.size()); ++seed) {
    const std::string& shape = shapes[seed % shapes.size()];
    Recording recording = Recording::parse(shape);
    recording.operations = 2000;
    History history = reference::record(recording, seed);
    Checker checker(model_by_name(recording.model).value(), {.max_steps = 50'000'000});
    Decision decision;
    ASSERT_TRUE(checker.check(history, decision).ok());
    EXPECT_EQ(decision.verdict, Verdict::kLinearizable) << shape << ", seed " << seed;
    reference::spoil(history, recording, seed);
    ASSERT_TRUE(checker.check(history, decision).ok());
    EXPECT_NE(decision.verdict, Verdict::kUnknown) << shape << ", seed " << seed;
    violations += decision.verdict == Verdict::kNotLinearizable ? 1 : 0;
  }
  EXPECT_GT(violations, std::ssize(shapes) / 2);
}

}  // namespace
}  // namespace linsift::checker
