// Which weakenings --mutate tries, and how it lists them.
#include <gmock/gmock.h>

#include "mutate/mutant.h"
#include "output/json.h"
#include "terminal/run.h"

namespace linsift::checker {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using enum scheduler::AccessKind;
using enum scheduler::MemoryOrder;

TEST(Weakenings, GoOneStepAndSuitTheAccess) {
  EXPECT_THAT(weakenings(kLoad, kSeqCst), ElementsAre(kAcquire));
  EXPECT_THAT(weakenings(kFailedCompareExchange, kSeqCst), ElementsAre(kAcquire));
  EXPECT_THAT(weakenings(kStore, kSeqCst), ElementsAre(kRelease));
  for (const auto kind : {kUpdate, kCompareExchange, kFence}) {
    EXPECT_THAT(weakenings(kind, kSeqCst), ElementsAre(kAcqRel));
    EXPECT_THAT(weakenings(kind, kAcqRel), ElementsAre(kAcquire, kRelease));
  }
  for (const auto order : {kConsume, kAcquire, kRelease}) {
    EXPECT_THAT(weakenings(kUpdate, order), ElementsAre(kRelaxed));
  }
  EXPECT_THAT(weakenings(kUpdate, kRelaxed), ElementsAre());
}

TEST(Weakenings, SkipInstalledHeadersThatTheTestNeverRan) {
  EXPECT_EQ(plan_mutants({{"/usr/include/framework.h", 1, kLoad, kAcquire, false},
                          {"/usr/include/queue.h", 1, kLoad, kAcquire, false},
                          {"/usr/include/queue.h", 2, kLoad, kRelaxed, true}})
                .size(),
            1);
}

std::vector<Mutant> one_of_each_result() {
  std::vector<Mutant> mutants = plan_mutants({{"/src/ring.h", 7, kFence, kAcqRel, true},
                                              {"/src/ring.h", 8, kLoad, kRelaxed, true},
                                              {"/src/ring.h", 10, kStore, kSeqCst, true},
                                              {"/src/r\n/a.h", 3, kLoad, std::nullopt, false}});
  mutants.at(0).result = MutantResult::kCaught;
  mutants.at(0).kind = FailureKind::kDataRace;
  mutants.at(0).schedule = "out/a.schedule";
  mutants.at(1).result = MutantResult::kSurvived;
  mutants.at(1).executions = 2000;
  mutants.at(2).result = MutantResult::kInconclusive;
  mutants.at(2).reason = "interrupted";
  return mutants;
}

TEST(Listing, HasARowForEachWeakening) {
  EXPECT_EQ(mutants_text({one_of_each_result()}),
            R"(Each memory order, weakened by one step, in /src/:
  ring.h:7    fence   acq_rel -> acquire   caught (data-race): out/a.schedule
  ring.h:7    fence   acq_rel -> release   survived 2,000 executions
  ring.h:10   store   seq_cst -> release   inconclusive: interrupted
  r\n/a.h:3   load                         never reached
1 caught, 1 survived, 1 never reached, 1 inconclusive.
A survivor is either stronger than it need be, or a hole in the test.
)");
  EXPECT_THAT(mutants_text({}), HasSubstr("nothing to weaken"));
}

TEST(Listing, SaysWhatTheRunsCouldNotSeeWhereItMatters) {
  std::vector<Mutant> mutants = one_of_each_result();
  EXPECT_THAT(mutants_text({.mutants = mutants, .weak_memory = false}), HasSubstr("--memory sc"));
  EXPECT_THAT(mutants_text({.mutants = mutants, .races = false}), HasSubstr("races build"));
  std::swap(mutants[1].result, mutants[2].result);
  EXPECT_THAT(mutants_text({.mutants = mutants, .races = false}), Not(HasSubstr("races build")));
}

TEST(Listing, JsonHasTheKeysOfEachResult) {
  TestRun run;
  run.findings.mutation = {one_of_each_result()};
  EXPECT_THAT(
      run_json(run),
      HasSubstr(R"("mutants":[{"file":"/src/ring.h","line":7,"operation":"fence","from":"acq_rel",)"
                R"("to":"acquire","result":"caught","executions":0,"kind":"data-race",)"
                R"("schedule":"out/a.schedule"},)"
                R"({"file":"/src/ring.h","line":7,"operation":"fence","from":"acq_rel",)"
                R"("to":"release","result":"survived","executions":2000},)"
                R"({"file":"/src/ring.h","line":10,"operation":"store","from":"seq_cst",)"
                R"("to":"release","result":"inconclusive","executions":0,"reason":"interrupted"},)"
                R"({"file":"/src/r\n/a.h","line":3,"operation":"load","from":null,)"
                R"("to":null,"result":"never-reached","executions":0}])"));
}

}  // namespace
}  // namespace linsift::checker
