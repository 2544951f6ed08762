// What the exhaustive search counts and claims.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "exhaustive/behaviours.h"

namespace linsift::scheduler {
namespace {

using enum Code;

// Each instruction is an operation of its own.
Script script_of(const std::vector<std::vector<Instruction>>& threads, bool stamped = true) {
  Script script;
  script.stamped = stamped;
  for (const std::vector<Instruction>& thread : threads) {
    script.threads.emplace_back();
    for (const Instruction& instruction : thread) script.threads.back().push_back({instruction});
  }
  return script;
}

Script stack_scenario() {
  return script_of({{{kPush, 0, 1}, {kPop}}, {{kPush, 0, 2}, {kPop}}, {{kPop}}});
}

bool can_end(const Behaviours& seen, End end) {
  const std::string prefix = "end " + std::to_string(static_cast<int>(end)) + " ";
  return std::ranges::any_of(seen.outcomes,
                             [&](const auto& text) { return text.starts_with(prefix); });
}

// The optimal counts are those that GenMC publishes.
TEST(Counts, AreOptimalForOneWriterAndThirteenReaders) {
  for (const bool weak : {false, true}) {
    std::vector<std::vector<Instruction>> threads(14, {{kLoad, 0, 1, Strength::kRelaxed}});
    threads[weak ? 6 : 0][0].code = kStore;
    ExhaustiveOptions options;
    options.settings.weak_memory = weak;
    const Behaviours seen = explore(script_of(threads, /*stamped=*/false), options);
    EXPECT_TRUE(seen.coverage.complete);
    EXPECT_EQ(seen.outcomes.size(), 8192);
    EXPECT_EQ(seen.coverage.executions, 8192);
    EXPECT_EQ(seen.coverage.pruned, 0);
  }
}

TEST(Counts, AreOptimalForSevenIncrements) {
  for (const bool weak : {false, true}) {
    const std::vector<std::vector<Instruction>> threads(7, {{kAdd, 0, 1, Strength::kRelaxed}});
    ExhaustiveOptions options;
    options.settings.weak_memory = weak;
    const Behaviours seen = explore(script_of(threads, /*stamped=*/false), options);
    EXPECT_TRUE(seen.coverage.complete);
    EXPECT_EQ(seen.outcomes.size(), 5040);
    EXPECT_EQ(seen.coverage.executions, 5040);
    EXPECT_EQ(seen.coverage.pruned, 0);
  }
}

TEST(Counts, LeaveOutWaitsThatOnlyDelayALock) {
  const std::vector<std::vector<Instruction>> threads(5, {{kLocked}});
  const Behaviours seen = explore(script_of(threads, /*stamped=*/false), {});
  EXPECT_EQ(seen.outcomes.size(), 120);
  EXPECT_EQ(seen.coverage.executions, 120);
  EXPECT_EQ(seen.coverage.pruned, 0);
}

TEST(Counts, KeepEveryOrderOfOperationsThatShareNoMemory) {
  const std::vector<std::vector<Instruction>> threads = {{{kAdd, 0}, {kAdd, 0}},
                                                         {{kAdd, 1}, {kAdd, 1}}};
  EXPECT_EQ(explore(script_of(threads), {}).histories.size(), 6);
  EXPECT_EQ(explore(script_of(threads, /*stamped=*/false), {}).coverage.executions, 1);
}

TEST(Counts, AreThoseOfBruteForceWithNoReduction) {
  const Script script = script_of({{{kPush}, {kPop}}, {{kPop}, {kWeakCas}}});
  ExhaustiveOptions options;
  options.reduce = false;
  for (const std::optional<int> bound : {std::optional<int>(), {1}}) {
    options.preemptions = bound;
    EXPECT_EQ(explore(script, options).counts, brute_force(script, {}, bound, 100'000).counts);
  }
}

TEST(PlainAccesses, SwitchOnlyIfTheyRace) {
  const Behaviours published = explore(script_of({{{kPublish}}, {{kConsume}}}), {});
  EXPECT_FALSE(published.coverage.plain_switches);

  // The reader sees the first write, and then the second, only with a switch between its reads.
  Script racy;
  racy.threads = {{{{kWrite, 0, 1}, {kWrite, 0, 2}}}, {{{kRead}, {kRead}}}};
  const Behaviours seen = explore(racy, {});
  EXPECT_TRUE(seen.coverage.complete);
  EXPECT_TRUE(seen.coverage.plain_switches);
  EXPECT_EQ(seen.outcomes.size(), 6);
}

TEST(PlainAccesses, ShowAFreeBetweenALoadAndTheReadAfterIt) {
  EXPECT_TRUE(can_end(explore(script_of({{{kFollow}}, {{kReplace}}}), {}), End::kUseAfterFree));
  EXPECT_FALSE(can_end(explore(script_of({{{kReplace}}, {{kReplace}}}), {}), End::kUseAfterFree));
}

TEST(Parts, AreDisjointCoverTheWholeAndNest) {
  Script racy = stack_scenario();
  racy.threads[0][0].push_back({kWrite});
  racy.threads[2][0].push_back({kRead});
  for (const Script& script :
       {script_of({{{kLocked}}, {{kLocked}}, {{kLocked}}}, false), stack_scenario(), racy}) {
    for (const std::optional<int> bound : {std::optional<int>(), {1}}) {
      const auto sum = [&](std::initializer_list<Part> parts) {
        Behaviours all;
        for (const Part part : parts) {
          Behaviours seen = explore(script, {.settings = {}, .preemptions = bound, .part = part});
          EXPECT_TRUE(seen.coverage.complete);
          for (const auto& [outcome, count] : seen.counts) all.counts[outcome] += count;
          all.histories.merge(seen.histories);
        }
        return all;
      };
      const Behaviours whole = sum({{0, 1}});
      const Behaviours halves = sum({{0, 2}, {1, 2}});
      EXPECT_EQ(halves.histories, whole.histories);
      EXPECT_EQ(sum({{0, 2}, {1, 4}, {3, 4}}).counts, halves.counts);
      if (bound) continue;  // Under a bound, equivalent executions may both be run.
      EXPECT_EQ(halves.counts, whole.counts);
    }
  }
}

TEST(Claim, IsIncompleteWithARoughEstimateIfStoppedEarly) {
  const Coverage whole = explore(stack_scenario(), {}).coverage;
  EXPECT_EQ(whole.share, 1);
  EXPECT_LT(whole.pruned, whole.executions / 4);
  const std::uint64_t runs = whole.executions + whole.pruned;
  for (const std::uint64_t tenths : {1, 5, 9}) {
    const Coverage some = explore(stack_scenario(), {}, runs * tenths / 10).coverage;
    EXPECT_FALSE(some.complete);
    const double truth = static_cast<double>(tenths) / 10;
    EXPECT_THAT(some.share, testing::AllOf(testing::Gt(truth / 3), testing::Lt(truth * 3)));
    EXPECT_LT(some.share, 1);
  }
}

TEST(Claim, AssumesFairnessOnlyOfALoopThatNeedsIt) {
  const Coverage endless = explore(script_of({{{kBackOff}}, {{kStore}}}), {}).coverage;
  EXPECT_TRUE(endless.complete);
  EXPECT_TRUE(endless.limits.has("fairness"));
  const Coverage spin = explore(script_of({{{kSpin}}, {{kYield}, {kStore}}}), {}).coverage;
  EXPECT_TRUE(spin.complete);
  EXPECT_FALSE(spin.limits.has("fairness"));
}

TEST(Claim, IsIncompleteIfARunIsCutShort) {
  const Coverage coverage = explore(script_of({{{kBackOff}}}), {}).coverage;
  EXPECT_FALSE(coverage.complete);
  EXPECT_EQ(coverage.executions, 0);
  EXPECT_EQ(coverage.cut_short, 1);
}

TEST(Claim, IsIncompleteIfTheCodeDoesNotRepeatItself) {
  Interpreter first(script_of({{{kAdd, 0}, {kAdd}, {kAdd}}, {{kAdd}}}));
  Interpreter second(script_of({{{kAdd, 1}, {kAdd}, {kAdd}}, {{kAdd}}}));
  const auto search = make_exhaustive({});
  for (bool odd = false; search->start(); odd = !odd) {
    search->learn(engine()->run(odd ? first : second, search->settings(), *search, {}));
  }
  EXPECT_FALSE(search->coverage().complete);
  EXPECT_TRUE(search->coverage().diverged_at);
}

}  // namespace
}  // namespace linsift::scheduler
