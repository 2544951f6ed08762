// The lenient judge, against counting items.
#include "scenario/lenient.h"

#include <gtest/gtest.h>

#include <map>
#include <optional>

#include "linsift/linsift.h"

namespace linsift::checker {
namespace {

enum Name : std::uint32_t { kPush, kPop };

// No value leaves more often than it came, and after the parallel part "empty" is true.
bool conserves_items(const History& history) {
  std::map<Value, int> held;
  int size = 0;
  const auto sound = [&] {
    return std::ranges::all_of(held, [](const auto& entry) { return entry.second >= 0; });
  };
  for (const Operation& operation : history.operations) {
    if (operation.thread == 0 && !sound()) return false;
    if (operation.name == kPush && operation.result == Value(true)) {
      ++held[operation.args[0]];
      ++size;
    } else if (operation.name == kPop && !operation.result.is_null()) {
      --held[operation.result];
      --size;
    } else if (operation.name == kPop && operation.thread == 0 && size != 0) {
      return false;
    }
  }
  return sound();
}

History random_history(Random& random) {
  History history;
  history.names = {"push", "pop"};
  const auto add = [&](int thread, bool pushes) {
    const Value item = random.below(3);
    const bool fails = random.below(3) == 0;
    history.operations.push_back(
        pushes ? Operation{.args = {item}, .result = !fails, .thread = thread, .name = kPush}
               : Operation{
                     .args = {}, .result = fails ? Value() : item, .thread = thread, .name = kPop});
  };
  for (auto count = random.below(3); count > 0; --count) add(0, true);
  for (const int thread : {1, 2}) {
    for (auto count = 1 + random.below(3); count > 0; --count) add(thread, random.below(2) == 0);
  }
  for (auto count = random.below(3); count > 0; --count) add(0, false);
  return history;
}

TEST(LenientJudge, AgreesWithCountingItems) {
  for (const AnyModel& model : {models::queue(2), models::stack(), models::priority_queue()}) {
    linsift::Test<int> test("collection");
    test.model(model);
    test.op(
        "push", [](int&, int) { return true; }, gen::range(0, 2));
    test.op("pop", [](int&) { return std::optional<int>(); });
    LenientJudge judge(test.definition(), model);
    Random random(1);
    int accepted = 0;
    for (int sample = 0; sample < 2000; ++sample) {
      const History history = random_history(random);
      ASSERT_EQ(judge.accepts(history), conserves_items(history)) << "sample " << sample;
      accepted += conserves_items(history) ? 1 : 0;
    }
    EXPECT_GT(accepted, 300);
    EXPECT_LT(accepted, 1700);
  }
}

TEST(LenientJudge, TakesAStaleValueOfAMapButNoLostOrInventedOne) {
  linsift::Test<int> test("map");
  test.model(models::map());
  test.op(
      "put", [](int&, int, int) {}, gen::range(0, 2), gen::range(0, 2));
  test.op(
      "get", [](int&, int) { return 0; }, gen::range(0, 2));
  LenientJudge judge(test.definition(), models::map());
  const auto accepts = [&](const Value& second, const Value& last) {
    History history;
    history.names = {"put", "get"};
    history.operations = {{.args = {1, 10}, .result = {}, .thread = 0, .name = 0},
                          {.args = {1, 11}, .result = {}, .thread = 1, .name = 0},
                          {.args = {1}, .result = 11, .thread = 2, .name = 1},
                          {.args = {1}, .result = second, .thread = 2, .name = 1},
                          {.args = {1}, .result = last, .thread = 0, .name = 1}};
    return judge.accepts(history);
  };
  EXPECT_TRUE(accepts(10, 11));
  EXPECT_TRUE(accepts(nullptr, 11));
  EXPECT_FALSE(accepts(12, 11));
  EXPECT_FALSE(accepts(11, 10));
}

}  // namespace
}  // namespace linsift::checker
