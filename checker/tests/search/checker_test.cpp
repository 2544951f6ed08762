// Bad input, budgets, threads, and long histories that need the search.
#include "decide/checker.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "linsift/model.h"
#include "linsift/models.h"
#include "models/catalog.h"
#include "support/generator.h"

namespace linsift::checker {
namespace {

using reference::written;
using testing::HasSubstr;
using testing::StartsWith;

std::string error_of(const AnyModel& model, const History& history) {
  return std::string(decide(model, history).status().message());
}

TEST(Checker, RefusesBadInputAndCitesTheLine) {
  EXPECT_THAT(error_of(models::queue(), written("push 1; shove 2")),
              StartsWith("2: the model has no operation \"shove\"; it has push/enqueue, pop"));
  EXPECT_EQ(error_of(models::queue(), written("push 1; push")),
            "2: the model's \"push\" takes 1 argument, not 0");
  EXPECT_THAT(error_of(models::counter(), written("add x")), StartsWith("1: add takes an integer"));
  EXPECT_THAT(error_of(models::kv(), written("put k 1")), StartsWith("1: put takes a string"));
  EXPECT_THAT(error_of(models::multi_register(), written("txn 1")), StartsWith("1: txn takes"));
  EXPECT_THAT(error_of(models::set(), written("0@1-5 erase 1; 0@2-6 erase 2")),
              HasSubstr("overlaps itself"));
  EXPECT_THAT(error_of(models::queue(), written("0@5-1 pop")), HasSubstr("before the call"));
  History cycle = written("0@1-5 pop; 1@1-5 pop");
  cycle.edges = {{0, 1}, {1, 0}};
  EXPECT_THAT(error_of(models::queue(), cycle), HasSubstr("cycle"));
}

TEST(Checker, PassesAnEmptyHistoryButNotOneThatIsAllPending) {
  EXPECT_EQ(decide(models::set(), {})->verdict, Verdict::kLinearizable);
  EXPECT_EQ(decide(models::queue(), written("pop pending"))->verdict, Verdict::kUnknown);
  EXPECT_EQ(decide(models::queue(), written("pop blocked"))->verdict, Verdict::kLinearizable);
}

TEST(Checker, EachBudgetEndsInUnknown) {
  Model<std::vector<int>> log;
  log.op("push", [](std::vector<int>& s, int v) { s.push_back(v); });
  log.op("size", [](std::vector<int>& s) { return s.size(); });
  std::string text;
  for (int i = 0; i < 20; ++i) text += std::to_string(i) + "@0-1 push " + std::to_string(i) + ";";
  const History history = written(text + "size -> 0");
  for (const auto& [settings, lacking] : std::vector<std::pair<Settings, std::string>>{
           {{.time = std::chrono::milliseconds(5)}, "time"},
           {{.max_memory = 1 << 20}, "memory"},
           {{.max_steps = 1000}, "steps"}}) {
    const Decision decision = decide(log, history, settings).value();
    EXPECT_EQ(decision.verdict, Verdict::kUnknown);
    EXPECT_THAT(decision.reason, StartsWith("out of " + lacking));
    EXPECT_THAT(decision.reason, HasSubstr("of 21 operations"));
  }
}

TEST(Checker, SharesKeysAmongThreads) {
  const reference::Model model("map");
  for (const int damage : {0, 8}) {
    const History history =
        reference::draw(model, {.operations = 9000, .threads = 4, .keys = 6, .damage = damage}, 1);
    const Decision alone = decide(model.real(), history).value();
    const Decision shared = decide(model.real(), history, {.jobs = 3}).value();
    EXPECT_EQ(alone.verdict, damage == 0 ? Verdict::kLinearizable : Verdict::kNotLinearizable);
    EXPECT_EQ(shared.verdict, alone.verdict);
    EXPECT_EQ(shared.witness, alone.witness);
  }
}

// A search that went wrong early and found out late would not finish in any number of steps.
TEST(Checker, DecidesLongHistoriesInFewStepsForEachOperation) {
  constexpr int kOperations = 2000;
  for (const auto& [name, variety] : std::vector<std::pair<const char*, reference::Shape>>{
           {"queue", {.pending = 5, .looks = 0}},
           {"queue", {.looks = 100}},
           {"queue(16)", {.looks = 0}},
           {"stack", {.looks = 100}},
           {"stack(16)", {.pending = 5, .looks = 0}},
           {"deque", {.looks = 100}},
           {"priority-queue", {.values = 50}},
           {"bag", {.pending = 5, .looks = 0}},
           {"per-producer-queue", {.tick = 8}},
           {"k-queue(3)", {.looks = 0}},
           {"map", {.keys = 8, .tick = 8}},
           {"kv", {.pending = 5}},
           {"register", {.values = 5, .pending = 20}}}) {
    const reference::Model model(name);
    for (const int damage : {0, 6}) {
      reference::Shape shape = variety;
      shape.operations = kOperations;
      shape.threads = 6;
      shape.fill = 40;
      shape.damage = damage;
      const Decision decision =
          decide(model.real(), reference::draw(model, shape, 1),
                 {.algorithm = Algorithm::kSearch, .max_steps = 1000 * kOperations})
              .value();
      EXPECT_NE(decision.verdict, Verdict::kUnknown) << name << " with damage " << damage;
      EXPECT_TRUE(damage > 0 || decision.verdict == Verdict::kLinearizable) << name;
    }
  }
}

}  // namespace
}  // namespace linsift::checker
