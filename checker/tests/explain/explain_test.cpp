// Cuts, excerpts and culprits against brute force; sentences and hints on histories to read.
#include "explain/explain.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "decide/codebook.h"
#include "decide/cuts.h"
#include "decide/split.h"
#include "explain/hint.h"
#include "linsift/models.h"
#include "linsift/random.h"
#include "models/catalog.h"
#include "support/brute_force.h"
#include "support/generator.h"
#include "values/validate.h"

namespace linsift::checker {
namespace {

using reference::listing;
using reference::plain_search;
using reference::written;
using testing::ElementsAre;

Explanation explained(const AnyModel& model, const History& history) {
  const Decision decision = decide(model, history).value();
  EXPECT_EQ(decision.verdict, Verdict::kNotLinearizable);
  return explain(model, history, decision);
}

// A slice of one key, with its keys put back.
History with_keys(const Slice& slice, const History& source) {
  History history = slice.history();
  for (std::size_t i = 0; i < slice.size(); ++i) {
    history.operations[i].args = source.operations[slice.sources()[i]].args;
  }
  return history;
}

TEST(Cuts, KeepALegalHistoryLegal) {
  std::size_t smaller = 0;
  for (const reference::Model& model : reference::all_models()) {
    Codebook codebook(model.real().specification());
    Split split;
    for (std::uint64_t seed = 0; seed < 500; ++seed) {
      const History history = reference::draw_any(model, 10, seed);
      if (!plain_search(model, history)) continue;
      ASSERT_TRUE(codebook.read(history).ok());
      const Part whole = codebook.part(history);
      const bool keyed = splits_by_key(whole);
      if (keyed) split.divide(whole);
      const Slice slice(keyed ? split.part(whole, 0) : whole);
      const Cuts cuts(slice);
      Random random(seed);
      std::vector<bool> units;
      while (units.size() < cuts.units()) units.push_back(random.below(4) != 0);
      const std::int64_t time = slice[random.below(slice.size())].ret;
      for (const Slice& cut : {cuts.keeping(units), cuts.since(time), slice.until(time),
                               cuts.around(time, time + 4, 1)}) {
        smaller += cut.size() < slice.size() ? 1 : 0;
        ASSERT_FALSE(histories::find_flaw(cut.history()));
        const bool is_counter = model.family() == Family::kCounter;
        ASSERT_TRUE(plain_search(is_counter ? reference::Model("counter", cut.part().init) : model,
                                 with_keys(cut, history)))
            << name_of(model.real()).value_or("") << listing(history) << "\ncut to"
            << listing(cut.history());
      }
    }
  }
  EXPECT_GT(smaller, 5000U);
}

TEST(Explain, FindsTheFirstIllegalReturnAndAnIllegalExcerpt) {
  for (const reference::Model& model : reference::all_models()) {
    Codebook codebook(model.real().specification());
    for (std::uint64_t seed = 0; seed < 300; ++seed) {
      const History history = reference::draw_any(model, 10, seed);
      if (plain_search(model, history)) continue;
      SCOPED_TRACE(name_of(model.real()).value_or("") + listing(history));
      const Explanation explanation = explained(model.real(), history);
      ASSERT_FALSE(plain_search(model, explanation.excerpt)) << listing(explanation.excerpt);
      ASSERT_TRUE(codebook.read(history).ok());
      const Slice whole(codebook.part(history));
      ASSERT_EQ(explanation.deadlock, plain_search(model, whole.until(INT64_MAX).history()));
      ASSERT_TRUE(explanation.culprit);
      const Operation& culprit = history.operations[explanation.culprit.value_or(0)];
      ASSERT_EQ(culprit.blocked, explanation.deadlock);
      if (explanation.deadlock) continue;
      ASSERT_FALSE(plain_search(model, whole.until(culprit.ret).history()));
      ASSERT_TRUE(plain_search(model, whole.until(culprit.ret - 1).history()));
    }
  }
}

// Every result in a range that holds all that these histories can give is tried by plain search.
TEST(Explain, ListsEveryPossibleResultOrSaysThatItDoesNot) {
  int full = 0;
  for (const char* name : {"counter", "queue", "stack", "bag", "map", "register", "semaphore"}) {
    const reference::Model model(name);
    Codebook codebook(model.real().specification());
    for (std::uint64_t seed = 0; seed < 120; ++seed) {
      const History history = reference::draw(
          model, {.operations = 7, .threads = 4, .values = 3, .damage = 2, .overall = true}, seed);
      if (plain_search(model, history)) continue;
      const Explanation explanation = explained(model.real(), history);
      const std::uint32_t culprit = explanation.culprit.value_or(0);
      const Operation& operation = history.operations[culprit];
      if (!reference::Model::is_failure(history.name_of(operation), nullptr)) continue;
      ASSERT_TRUE(codebook.read(history).ok());
      Slice prefix = Slice(codebook.part(history)).until(operation.ret);
      std::vector<Value> results = {nullptr, false, true};
      for (int number = 0; number < 16; ++number) results.emplace_back(number);
      std::erase_if(results, [&](const Value& result) {
        prefix[prefix.find(culprit).value_or(0)].result = result;
        return !plain_search(model, prefix.history());
      });
      ASSERT_TRUE(results.size() > 7 || explanation.possible_is_full) << name << listing(history);
      if (!explanation.possible_is_full) continue;
      ++full;
      ASSERT_EQ(explanation.possible, results) << name << listing(history);
    }
  }
  EXPECT_GT(full, 200);

  // Thirteen additions at once have too many orders.
  std::string crowd = "99@1-50 get -> -1";
  for (int i = 0; i < 13; ++i) {
    crowd += absl::StrCat(";", i, "@0-99 add ", 1 << i, " -> ", (1 << i) - 1);
  }
  EXPECT_THAT(explained(reference::Model("counter").real(), written(crowd)).sentence,
              testing::EndsWith("or perhaps something else"));
}

TEST(Explain, SaysWhichKeyItsOrderCovers) {
  const AnyModel set = reference::Model("set").real();
  EXPECT_EQ(explained(set, written("insert 1 -> true; insert a -> false")).key, "\"a\"");
  EXPECT_EQ(explained(set, written("insert 1 -> true; size -> 2")).key, "");
}

TEST(Explain, CutsALongHistoryDownToAFewOperations) {
  for (const char* name : {"queue", "stack", "priority-queue", "set", "map", "register", "bag"}) {
    const reference::Model model(name);
    const History history = reference::draw(
        model, {.operations = 4000, .threads = 4, .looks = 0, .fill = 30, .damage = 6}, 3);
    const Explanation explanation = explained(model.real(), history);
    ASSERT_LE(explanation.excerpt.operations.size(), 12U) << name;
    EXPECT_FALSE(plain_search(model, explanation.excerpt)) << name;
    EXPECT_FALSE(explanation.prefix.empty()) << name;
  }
}

TEST(Explain, SaysWhatIsWrong) {
  for (const auto& [model, history, sentence] : std::vector<std::array<const char*, 3>>{
           {"queue", "push 7; push 9; push 4; pop -> 9",
            "7 was pushed (line 1) before 9 (line 2), yet 9 was popped first (line 4)"},
           {"stack", "push 7; push 9; pop -> 7",
            "9 was pushed (line 2) on top of 7 (line 1), yet 7 was popped first (line 3)"},
           {"priority-queue", "push 7; push 9; top -> 9",
            "7 was pushed (line 1) and is smaller than 9, yet 9 was seen first (line 3)"},
           {"bag", "push 7; pop -> 7; pop -> 7",
            "7 was pushed once (line 1), yet popped (line 2) and popped again (line 3)"},
           {"queue", "push 7; pop -> 8", "8 was popped (line 2), but had not been pushed"},
           {"queue", "push 7; pop",
            "7 is lost: it was pushed (line 1) and never popped, but pop found nothing (line 2)"},
           {"queue", "push 7; pop; pop -> 7",
            "7 was pushed (line 1) and not yet popped, but pop found nothing (line 2)"},
           {"queue", "push 7; pop; 1@18-28 push 8",
            "7 was pushed (line 1) and not yet popped, but pop found nothing (line 2)"},
           {"queue", "1@0 pop blocked; push 7",
            "pop() (line 1) is still blocked, but could go on: the model ends at [7]"},
           {"mutex", "acquire; acquire",
            "acquire() (line 2) went ahead after acquire() (line 1), where the model does not let "
            "it"},
           {"set", "insert 1 -> true; insert 2 -> true; contains 1 -> false",
            "contains(1) (line 3) returned false after insert(1) -> true (line 1), where the model "
            "could have answered true"}}) {
    EXPECT_EQ(explained(model_by_name(model).value(), written(history)).sentence, sentence);
  }
}

TEST(Explain, GivesThePossibleResultsAndTheStates) {
  const Explanation explanation =
      explained(models::queue(), written("1@1-3 push 1; 2@2-4 push 2; push 3; pop -> 3"));
  EXPECT_EQ(explanation.culprit, 3U);
  EXPECT_THAT(explanation.possible, ElementsAre(1, 2));
  EXPECT_EQ(explanation.state_before_prefix, "[]");
  ASSERT_EQ(explanation.prefix.size(), 3U);
  EXPECT_EQ(explanation.prefix.back().state, "[1, 2, 3]");

  const History legal = written("put 1 5; put 2 6; erase 1 -> true");
  EXPECT_EQ(narrate(models::map(), legal, decide(models::map(), legal).value()).prefix.back().state,
            "{1: absent, 2: 6}");
}

TEST(Explain, KeepsToTheMemoryBudget) {
  const History history = written("push 1; pop -> 2");
  const Explanation explanation = explain(
      models::queue(), history, decide(models::queue(), history).value(), {.max_memory = 500});
  EXPECT_THAT(explanation.sentence, testing::HasSubstr("needs more memory"));
  EXPECT_THAT(explanation.excerpt_sources, ElementsAre());
}

TEST(Hint, NamesTheStrongestContractThatAccepts) {
  const auto lines = [](const AnyModel& model, const char* text) {
    return weaker_contract(model, written(text)).value_or(Hint()).declarations;
  };
  EXPECT_THAT(lines(models::queue(), "1@1-2 push 1; 2@3-4 push 2; pop -> 2"),
              ElementsAre("test.model(linsift::models::per_producer_queue());"));
  EXPECT_THAT(lines(models::queue(), "push 1; push 2; pop -> 2"),
              ElementsAre("test.model(linsift::models::k_queue(2));"));
  EXPECT_THAT(lines(models::stack(), "push 1; push 2; pop -> 1"),
              ElementsAre("test.model(linsift::models::bag());"));
  EXPECT_THAT(lines(models::queue(2), "0@1-2 push 1; 0@3-6 push 2; 1@4-5 pop"),
              ElementsAre("test.op(\"pop\", ...).may_fail();"));
  EXPECT_THAT(lines(models::queue(), "push 1; pop"), ElementsAre());
  EXPECT_THAT(lines(models::queue(), "push 1; pop -> 1; pop -> 1"), ElementsAre());
}

}  // namespace
}  // namespace linsift::checker
