// What each model and flag accepts, on histories short enough to read.
#include "linsift/models.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <optional>
#include <stdexcept>
#include <vector>

#include "decide/checker.h"
#include "linsift/model.h"
#include "models/catalog.h"
#include "support/brute_force.h"
#include "support/generator.h"

namespace linsift::checker {
namespace {

using reference::written;
using testing::HasSubstr;

bool accepts(const AnyModel& model, const History& history) {
  return decide(model, history).value().verdict == Verdict::kLinearizable;
}
bool accepts(const char* model, const std::string& text) {
  return accepts(model_by_name(model).value(), written(text));
}

TEST(Models, AcceptAndRejectTwins) {
  struct Twins {
    const char* model;
    const char* legal;
    const char* illegal;
  };
  for (const Twins& each : std::vector<Twins>{
           {"queue", "enqueue 1; front -> 1; dequeue -> 1", "enqueue 1; front -> null"},
           {"queue", "0@1-2 push 1; 1@2-3 pop", "0@1-2 push 1; 0@2-3 pop"},
           {"queue", "0@1 push 1 pending; 1@5-6 pop; 1@7-8 pop -> 1",
            "0@7 push 1 pending; 1@5-6 pop -> 1"},
           {"queue", "push 1; pop -> 7 unchecked; pop", "push 1; pop unchecked; pop -> 1"},
           {"queue", "push 1; pop may_fail; pop -> 1", "push 1 may_fail; pop"},
           {"queue", "1@0 pop blocked; push 1; pop -> 1", "1@0 pop blocked; push 1"},
           {"queue(1)", "push 1 -> true; push 2 -> false", "push 1; push 2"},
           {"queue(1)", "1@0 push 2 blocked; push 1", "1@0 push 2 blocked; push 1; pop -> 1"},
           {"priority-queue", "push b; push a; top -> a", "push b; push a; top -> b"},
           {"priority_queue(largest)", "push -1; push 2; pop -> 2", "push -1; push 2; pop -> -1"},
           {"set",
            "0@1-5 insert 1 -> true; 0@5-9 contains 2 -> false; 1@1-5 insert 2 -> true; 1@5-9 "
            "contains 1 -> true",
            "0@1-5 insert 1 -> true; 0@5-9 contains 2 -> false; 1@1-5 insert 2 -> true; 1@5-9 "
            "contains 1 -> false"},
           {"map", "put 1 null; insert 1 2 -> false", "put 1 null; insert 1 2 -> true"},
           {"register", "write 9223372036854775807; read -> 9223372036854775807",
            "write 9223372036854775807; read -> -1"},
           {"counter", "add 9223372036854775807 -> 0; add 1 unchecked; get -> -9223372036854775808",
            "add 1 -> 1"},
           {"mutex", "acquire; acquire -> false; release", "acquire; acquire"},
           {"kv", "append k a; append k b; get k -> ab; get j",
            "append k a; append k b; get k -> ba"}}) {
    EXPECT_TRUE(accepts(each.model, each.legal)) << each.model << ": " << each.legal;
    EXPECT_FALSE(accepts(each.model, each.illegal)) << each.model << ": " << each.illegal;
  }
}

TEST(RelaxedModels, CatchLostDuplicatedAndInventedItems) {
  for (const char* model : {"queue", "per-producer-queue", "k-queue(3)", "bag"}) {
    // The pops that overlap may fail. The last one overlaps nothing, so it may not.
    const std::string start = "0@1-2 push 1; 0@3-6 push 2; 1@4-5 pop may_fail; ";
    EXPECT_TRUE(accepts(model, start + "pop -> 1; pop -> 2; pop")) << model;
    EXPECT_FALSE(accepts(model, start + "pop -> 1; pop")) << model;
    EXPECT_FALSE(accepts(model, start + "pop -> 1; pop -> 1 may_fail")) << model;
    EXPECT_FALSE(accepts(model, start + "pop -> 3 may_fail")) << model;
  }
}

TEST(RelaxedModels, EachRejectsWhatTheNextAccepts) {
  const std::string two_producers = "1@1-2 push 1; 2@3-4 push 2; pop -> 2";
  EXPECT_FALSE(accepts("queue", two_producers));
  EXPECT_TRUE(accepts("per-producer-queue", two_producers));
  EXPECT_TRUE(accepts("k-queue(2)", two_producers));
  const std::string third = "push 1; push 2; push 3; pop -> 3";
  EXPECT_FALSE(accepts("per-producer-queue", third));
  EXPECT_FALSE(accepts("k-queue(2)", third));
  EXPECT_TRUE(accepts("k-queue(3)", third));
  EXPECT_TRUE(accepts("bag", third));
  EXPECT_FALSE(accepts("bag", "0@1-2 push 1; 0@3-6 push 2; 1@4-5 pop"));
}

TEST(Catalog, NamesRoundTripAndErrorsListTheChoices) {
  for (const reference::Model& model : reference::all_models()) {
    const std::string name = name_of(model.real()).value_or("");
    EXPECT_EQ(name_of(model_by_name(name).value()), name);
  }
  for (const char* name : {"heap", "queue(0)", "queue(-1)", "k-queue", "set(2)", "queue(2"}) {
    EXPECT_THAT(std::string(model_by_name(name).status().message()), HasSubstr("k-queue(N)"));
  }
  EXPECT_FALSE(model_by_name("queue(1)", Value::list({1, 2})).ok());
  EXPECT_FALSE(model_by_name("counter", "one").ok());
  EXPECT_FALSE(model_by_name("kv", Value::list({Value::list({"k", 1})})).ok());
  EXPECT_THROW(models::k_queue(0), std::invalid_argument);
}

TEST(Catalog, KeysHaveTheirOwnFirstStates) {
  const AnyModel map = model_by_name("map", Value::list({Value::list({"1", 5})})).value();
  EXPECT_TRUE(accepts(map, written("get 1 -> 5; get 2")));
  const AnyModel registers = independent(models::reg(7));
  EXPECT_TRUE(accepts(registers, written("write a 1; read b -> 7; read a -> 1")));
  EXPECT_FALSE(accepts(registers, written("write a 1; read b -> 1")));
  EXPECT_TRUE(
      accepts(independent(models::set()), written("insert a 1 -> true; insert b 1 -> true")));
}

// It has no hash, no text and no default constructor.
struct Items {
  explicit Items(int) {}
  std::size_t size() const { return items.size(); }
  bool operator==(const Items&) const = default;
  std::vector<std::pair<int, int>> items;  // Thread and value.
};

TEST(CustomModel, AgreesWithTheBuiltInThatItImitates) {
  Model<Items> custom(Items(0));
  custom.op("size", &Items::size).op("empty", [](auto& s) { return s.items.empty(); });
  custom.op("push", [](Step& step, Items& s, int v) { s.items.emplace_back(step.thread(), v); });
  for (const bool takes : {true, false}) {
    custom.op(takes ? "pop" : "peek", [takes](Step& step, Items& s) -> std::optional<int> {
      if (s.items.empty()) return std::nullopt;
      const auto item = s.items.begin() + step.choose(s.size());
      const auto [thread, value] = *item;
      if (std::ranges::find(s.items, thread, &std::pair<int, int>::first) != item) step.block();
      if (takes) s.items.erase(item);
      return value;
    });
  }
  const reference::Model model("per-producer-queue");
  Checker checker(custom);
  Decision decision;
  for (std::uint64_t seed = 0; seed < 1500; ++seed) {
    const History history =
        reference::draw(model, {.values = 3, .pending = 100, .damage = 1, .blocked = true}, seed);
    ASSERT_TRUE(checker.check(history, decision).ok());
    ASSERT_EQ(decision.verdict == Verdict::kLinearizable, reference::brute_force(model, history))
        << reference::listing(history);
  }
}

TEST(CustomModel, ChoosesSeveralTimesInABulkOperation) {
  Model<std::vector<int>> model({1, 2, 3});
  model.op("take", [](Step& step, std::vector<int>& s, int count) {
    int sum = 0;
    for (int i = 0; i < count; ++i) {
      const auto item = s.begin() + step.choose(s.size());
      sum += *item;
      s.erase(item);
    }
    return sum;
  });
  EXPECT_TRUE(check(model, written("take 2 -> 4; take 1 -> 2; take 1 blocked")).linearizable());
  EXPECT_EQ(check(model, written("take 2 -> 4; take 1 -> 3")).explanation,
            "take(1) (line 2) returned 3 after take(2) -> 4 (line 1), where the model could have "
            "answered 2");
  EXPECT_THAT(
      [&] { check(model, written("take 1 -> 1; take x")); },
      testing::ThrowsMessage<std::invalid_argument>(HasSubstr("line 2: the model's \"take\"")));
  model.op("take", [](std::vector<int>&, int) {});
  EXPECT_THROW(check(model, {}), std::invalid_argument);
}

TEST(CustomModel, ThatIsNotDeterministicFailsTheSecondCheck) {
  int runs = 0;
  Model<int> model;
  model.op("next", [&runs](int&) { return ++runs; });
  EXPECT_THROW(check(model, written("next -> 1")), std::logic_error);
}

}  // namespace
}  // namespace linsift::checker
