// What every search promises, and what sets each one apart.
#include "strategies/search.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>
#include <set>

#include "strategies/toy.h"
#include "strategies/variation.h"

namespace linsift::scheduler {
namespace {

std::vector<ToyRun> runs_of(const Toy& toy, SearchKind kind, std::size_t most,
                            std::optional<int> preemptions = std::nullopt, std::uint64_t seed = 1) {
  const auto search = make_search(kind, seed, preemptions);
  std::vector<ToyRun> runs;
  while (runs.size() < most && search->start()) {
    runs.push_back(run_toy(toy, *search));
    search->learn(runs.back().execution);
    EXPECT_EQ(runs.back().execution.end, End::kFinished) << runs.back().order;
  }
  return runs;
}

std::map<std::string, int> tally(const std::vector<ToyRun>& runs) {
  std::map<std::string, int> counts;
  for (const ToyRun& run : runs) ++counts[run.order + run.values];
  return counts;
}

template <typename Predicate>
double share_of(const std::vector<ToyRun>& runs, Predicate holds) {
  return static_cast<double>(std::count_if(runs.begin(), runs.end(), holds)) /
         static_cast<double>(runs.size());
}

class EverySearch : public testing::TestWithParam<std::size_t> {
 protected:
  static SearchKind kind() { return static_cast<SearchKind>(GetParam()); }
};

INSTANTIATE_TEST_SUITE_P(Named, EverySearch, testing::Range<std::size_t>(0, search_table().size()),
                         [](const auto& row) {
                           return std::string(search_table()[row.param].name);
                         });

TEST_P(EverySearch, ReachesEveryInterleavingOfASmallProgram) {
  EXPECT_EQ(tally(runs_of({{"XX", "XX", "X"}}, kind(), 6000)).size(), 30);  // 5! / (2! 2!)
}

TEST_P(EverySearch, RepeatsItselfForOneSeed) {
  const Toy toy{{"Xy?Z", "xY?z", "XYZ"}};
  EXPECT_EQ(tally(runs_of(toy, kind(), 50)), tally(runs_of(toy, kind(), 50)));
  if (kind() == SearchKind::kDepthFirst) return;
  EXPECT_NE(tally(runs_of(toy, kind(), 50)), tally(runs_of(toy, kind(), 50, std::nullopt, 2)));
}

TEST_P(EverySearch, UsesThePreemptionBoundAndNeverPassesIt) {
  for (const int bound : {0, 1, 2}) {
    std::uint32_t most = 0;
    for (const ToyRun& run : runs_of({{"XxXxX", "xXxXx", "XXX"}}, kind(), 1000, bound)) {
      most = std::max(most, run.execution.preemptions);
    }
    EXPECT_EQ(most, bound);
  }
}

TEST_P(EverySearch, PlacesASinglePreemptionAnywhere) {
  std::set<std::size_t> places;
  for (const ToyRun& run : runs_of({{std::string(20, 'X'), "X"}}, kind(), 3000, 1)) {
    places.insert(run.order.find('1'));
  }
  EXPECT_EQ(places.size(), 21);
}

TEST_P(EverySearch, LetsOthersRunWhileThreadsYield) {
  // runs_of fails an execution that reaches the step limit.
  for (const std::optional<int> bound : {std::optional<int>(), std::optional(0)}) {
    EXPECT_EQ(runs_of({{"X~", "~X", "XYZ"}}, kind(), 300, bound).size(), 300);
  }
}

TEST_P(EverySearch, GivesExecutionsWithNoOddValueWithOneAndWithSeveral) {
  for (const ChoiceKind choice : {ChoiceKind::kSpurious, ChoiceKind::kTimeout, ChoiceKind::kRead,
                                  ChoiceKind::kPlace, ChoiceKind::kReuse}) {
    std::array<int, 3> counts{};
    std::set<char> values;
    for (const ToyRun& run : runs_of({{std::string(12, '?')}, choice, 3}, kind(), 400)) {
      ++counts[std::min<std::size_t>(2, 12 - std::ranges::count(run.values, '0'))];
      values.insert(run.values.begin(), run.values.end());
    }
    const int least = kind() == SearchKind::kDepthFirst ? 1 : 30;
    EXPECT_THAT(counts, testing::Each(testing::Ge(least))) << static_cast<int>(choice);
    EXPECT_EQ(values.size(), 3);
  }
}

TEST(Search, EachNamedKindIsItsRow) {
  using enum SearchKind;
  std::vector<std::string_view> names;
  for (const SearchKind kind : {kRandom, kPct, kPos, kSurw, kDepthFirst, kDelay}) {
    names.push_back(search_table()[static_cast<std::size_t>(kind)].name);
  }
  EXPECT_THAT(names, testing::ElementsAre("random", "pct", "pos", "surw", "dfs", "delay"));
}

TEST(Search, TheMixFollowsTheShares) {
  constexpr unsigned kDrawsPerShare = 2000;
  std::vector<unsigned> counts(search_table().size());
  Random random(1);
  for (const SearchRow& row : search_table()) {
    for (unsigned i = 0; i < row.share * kDrawsPerShare; ++i) {
      ++counts.at(static_cast<std::size_t>(draw_search(random)));
    }
  }
  for (std::size_t row = 0; row < counts.size(); ++row) {
    const double expected = search_table()[row].share * kDrawsPerShare;
    EXPECT_NEAR(counts[row], expected, expected / 10) << search_table()[row].name;
  }
}

// Thread 1's write must fall between thread 0's last two steps: depth 2, with 2 threads, 41 steps.
// A quarter of the executions draw that depth.
TEST(Pct, FindsALateNarrowWindowAtAboutThePapersRate) {
  const Toy toy{{std::string(38, 'Y') + "xx", "X"}};
  const auto hits = [](const ToyRun& run) { return run.order.find('1') == 39; };
  EXPECT_GT(share_of(runs_of(toy, SearchKind::kPct, 12000), hits), 0.7 / 4 / (2 * 41));
}

// A random walk with even draws would give 1 in 2^11.
TEST(Pos, HoldsAnAccessBackThroughUnrelatedWork) {
  const auto last = [](const ToyRun& run) { return run.order.back() == '1'; };
  EXPECT_NEAR(share_of(runs_of({{"ABCDEFGHIJX", "X"}}, SearchKind::kPos, 4000), last), 1.0 / 12,
              0.02);
  EXPECT_LT(share_of(runs_of({{"XXXXXXXXXXX", "X"}}, SearchKind::kPos, 4000), last), 0.005);
}

TEST(Surw, SamplesTheOrdersOnALocationEvenly) {
  const auto counts = tally(runs_of({{"XXXXXX", "XX"}}, SearchKind::kSurw, 28 * 200));
  EXPECT_EQ(counts.size(), 28);
  for (const auto& [order, count] : counts) EXPECT_NEAR(count, 200, 60) << order;
}

// The reader must come after one writer's first step, and before any writer's second.
TEST(Delay, FindsAWindowHoweverManyThreadsCouldCloseIt) {
  Toy toy{std::vector<std::string>(9, "aXY")};
  toy.threads.emplace_back("bcdefgxy");
  const auto hits = [](const ToyRun& run) {
    std::array<int, 9> steps{};
    for (const char thread : run.order.substr(0, run.order.rfind('9'))) {
      if (thread != '9') ++steps[thread - '0'];
    }
    return std::ranges::max(steps) == 2;
  };
  EXPECT_GT(share_of(runs_of(toy, SearchKind::kDelay, 2000), hits), 0.05);
  EXPECT_LT(share_of(runs_of(toy, SearchKind::kPos, 2000), hits), 0.01);
}

TEST(Variation, FollowsAScheduleOrStaysNearIt) {
  const Toy toy{{std::string(12, 'X'), std::string(12, 'X'), std::string(12, 'X')}};
  const ToyRun seed = runs_of(toy, SearchKind::kSurw, 3).back();
  Variation variation(1, make_search(SearchKind::kPos, 1));
  variation.follow(seed.execution.choices);
  variation.start();
  EXPECT_EQ(run_toy(toy, variation).order, seed.order);

  std::set<std::string> near;
  for (int i = 0; i < 300; ++i) {
    variation.vary(seed.execution.choices);
    variation.start();
    const std::string order = run_toy(toy, variation).order;
    int changes = 0;
    for (std::size_t step = 0; step < order.size(); ++step)
      changes += order[step] != seed.order[step] ? 1 : 0;
    if (changes <= 4) near.insert(order);
  }
  EXPECT_GT(near.size(), 30);
}

TEST(DepthFirst, EndsOnceItHasRunEverythingSimplestFirst) {
  const std::vector<ToyRun> runs = runs_of({{"XXX", "X?X"}}, SearchKind::kDepthFirst, 10000);
  EXPECT_LT(runs.size(), 10000);
  EXPECT_EQ(tally(runs).size(), 20 * 2);
  std::uint32_t most = 0;
  for (const ToyRun& run : runs) {
    EXPECT_LE(run.execution.preemptions, most + 1);
    most = std::max(most, run.execution.preemptions);
  }
}

TEST(DepthFirst, CoversExactlyWhatIsWithinTheBound) {
  const Toy toy{{"XXX", "XXX", "XX"}};
  const std::vector<ToyRun> all = runs_of(toy, SearchKind::kDepthFirst, 100000);
  for (const int bound : {0, 1, 2}) {
    std::set<std::string> expected;
    std::set<std::string> got;
    for (const ToyRun& run : all) {
      if (static_cast<int>(run.execution.preemptions) <= bound) expected.insert(run.order);
    }
    for (const ToyRun& run : runs_of(toy, SearchKind::kDepthFirst, 100000, bound)) {
      got.insert(run.order);
    }
    EXPECT_EQ(got, expected);
  }
}

}  // namespace
}  // namespace linsift::scheduler
