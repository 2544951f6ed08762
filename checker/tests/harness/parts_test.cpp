// Scenarios, the judge, saved files, workers and the latch, each by itself.
#include <csignal>
#include <set>

#include "harness/containers.h"
#include "harness/support.h"
#include "latch/latch_driver.h"
#include "latch/stamper.h"
#include "output/save.h"
#include "scenario/generator.h"
#include "scenario/judge.h"
#include "scenario/rules.h"
#include "stress/board.h"
#include "workers/message.h"
#include "workers/worker.h"

namespace linsift::checker {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

// A queue with one producer, whose operations are never run.
linsift::Test<int> queue_test(const AnyModel& model = models::queue()) {
  linsift::Test<int> test("queue");
  test.model(model);
  test.op(
          "push", [](int&, std::int16_t) {}, gen::unique())
      .role("producer");
  test.op(
          "say it", [](int&, const std::string&) {}, gen::one_of({"a;|)", "\xff\n"}))
      .as("push")
      .role("producer");
  test.op("try_pop", [](int&) { return std::optional<int>(); }).as("pop").may_fail().weight(3);
  test.op("size", [](int&) { return 0; }).unchecked().weight(0);
  return test;
}

Scenario parse(const detail::Runnable& test, std::string_view text) {
  return parse_scenario(test.definition(), text).value();
}

TEST(Scenario, GeneratedOnesKeepTheRulesAndSurviveText) {
  const auto test = queue_test();
  const Definition& definition = test.definition();
  Options options;
  options.threads = 4;
  options.ops = 5;
  const Generator generator(definition, options, Waiting::kMustEnd);
  std::size_t longest_before = 0;
  std::set<std::pair<std::size_t, std::size_t>> shapes;
  for (std::uint64_t index = 0; index < 400; ++index) {
    const Scenario scenario = generator.at(index);
    const std::string text = to_text(definition, scenario);
    ASSERT_EQ(parse(test, text), scenario) << text;
    ASSERT_EQ(generator.at(index), scenario);
    ASSERT_FALSE(scenario.after.empty());
    std::set<Value> pushed;
    scenario.for_each([&](const Action& action, int) {
      EXPECT_NE(action.operation, 3U);
      EXPECT_TRUE(action.operation != 0 || pushed.insert(action.args[0]).second) << text;
    });
    longest_before = std::max(longest_before, scenario.before.size());
    for (const Actions& column : scenario.columns)
      shapes.emplace(scenario.columns.size(), column.size());
    if (index == 0) {
      EXPECT_THAT(shapes, testing::ElementsAre(std::pair(2, 1)));
    }
  }
  EXPECT_EQ(shapes.size(), 3U * 5U);
  EXPECT_EQ(*shapes.rbegin(), (std::pair<std::size_t, std::size_t>(4, 5)));
  EXPECT_GT(longest_before, 32U);
}

TEST(Scenario, TextIsReadAsPeopleTypeIt) {
  const auto test = queue_test();
  for (const char* text : {"push(1)|try_pop()", "; push(1) | try_pop()", "push(1) | try_pop() ;",
                           " ;\tpush ( 1 )\r\n| try_pop( ) ; \n"}) {
    EXPECT_EQ(to_text(test.definition(), parse(test, text)), "; push(1) | try_pop() ;");
  }
}

TEST(Scenario, BadTextNamesItsCause) {
  const auto test = queue_test();
  const std::pair<std::string, const char*> cases[] = {
      {"; ;", "no operation"},
      {"pop()", "unknown operation pop"},
      {"push(1) ; try_pop()", "the form is"},
      {"push(1) | push(2) ; ;", "the form is"},
      {"; try_pop() | ;", "a thread is empty"},
      {"try_pop", "expected ("},
      {"push(1", "expected , or )"},
      {"push(x)", "not JSON"},
      {"push()", "takes 1 argument"},
      {"push(70000)", "70000"},
      {"push(\"a\")", "column 1"},
      {"push(1) | push(2)", "role producer"},
  };
  for (const auto& [text, cause] : cases) {
    EXPECT_THAT(std::string(parse_scenario(test.definition(), text).status().message()),
                HasSubstr(cause))
        << text;
  }
}

TEST(Rules, OnlyTheSchedulerRunsWhatMayWaitForEver) {
  const auto test = fixtures::channel_test("channel", false);
  const std::tuple<const char*, bool, bool> cases[] = {
      {"; push(1) push(2) push(3) | pop() ; pop() pop()", true, true},
      {"; pop() | pop() | push(1) ;", true, false},
      {"; pop() push(1) | pop() push(2) ;", true, false},
      {"push(1) ; pop() push(2) | pop() ;", true, false},  // Only if thread 2 is first.
      {"pop() ; push(1) | push(2) ;", false, false},
      {"; push(1) | push(2) ; push(3)", false, false},
  };
  for (const auto& [text, on_fibers, on_threads] : cases) {
    EXPECT_EQ(admissible(test.definition(), parse(test, text), Waiting::kMayLast), on_fibers)
        << text;
    EXPECT_EQ(admissible(test.definition(), parse(test, text), Waiting::kMustEnd), on_threads)
        << text;
  }
  const Generator generator(test.definition(), {}, Waiting::kMustEnd);
  for (std::uint64_t index = 0; index < 150; ++index) {
    EXPECT_GE(generator.at(index).columns.size(), 2U);
    EXPECT_TRUE(admissible(test.definition(), generator.at(index), Waiting::kMustEnd));
  }
}

TEST(Rules, ALockIsReleasedOnlyByItsHolderAndWaitsEvenIfNotSaidTo) {
  linsift::Test<int> test("lock");
  test.model(models::mutex());
  test.op("acquire", [](int&) {});
  test.op("release", [](int&) {});
  const std::pair<const char*, bool> cases[] = {
      {"; acquire() release() | acquire() release() ;", true},
      {"; acquire() | acquire() ;", false},
      {"acquire() ; release() | acquire() ;", false},
  };
  for (const auto& [text, allowed] : cases) {
    EXPECT_EQ(admissible(test.definition(), parse(test, text), Waiting::kMayLast), allowed) << text;
  }
  const Generator generator(test.definition(), {}, Waiting::kMustEnd);
  int contended = 0;
  for (std::uint64_t index = 0; index < 50; ++index) {
    contended += generator.at(index).columns.size() >= 2 ? 1 : 0;
  }
  EXPECT_GT(contended, 25);
}

Ruling ruling(const detail::Runnable& test, const char* text,
              const std::vector<Observed>& observed) {
  History history;
  const Scenario scenario = parse(test, text);
  build_history(test.definition(), scenario, observed, true, history);
  return Judge(test.definition(), nullptr).rule(history).value();
}

TEST(Judge, MayFailNeedsAnOverlapAndUncheckedNothing) {
  const auto test = queue_test();
  const char* const text = "push(1) ; try_pop() | size() ;";
  EXPECT_EQ(ruling(test, text, {{1, 2, {}}, {3, 5, {}}, {4, 6, 99}}), Ruling::kLegal);
  EXPECT_EQ(ruling(test, text, {{1, 2, {}}, {3, 4, {}}, {5, 6, 1}}), Ruling::kNotLinearizable);
  EXPECT_EQ(ruling(test, text, {{1, 2, {}}, {3, 5, 7}, {4, 6, 1}}), Ruling::kNotLinearizable);
}

TEST(Judge, SleepingBesideAnItemIsADeadlock) {
  const auto test = fixtures::channel_test("channel", false);
  const char* const text = "; push(1) | pop() | pop() ;";
  EXPECT_EQ(ruling(test, text, {{1, 4, {}}, {2, 0, {}}, {3, 5, 1}}), Ruling::kLegal);
  EXPECT_EQ(ruling(test, text, {{1, 4, {}}, {2, 0, {}}, {3, 0, {}}}), Ruling::kDeadlock);
  EXPECT_EQ(ruling(test, text, {{1, 4, {}}, {2, 0, {}}, {3, 5, 2}}), Ruling::kNotLinearizable);
}

TEST(Overlap, AgreesWithComparingEveryPair) {
  Random random(1);
  int overlaps = 0;
  for (int sample = 0; sample < 2000; ++sample) {
    Scenario scenario;
    std::vector<Observed> observed;
    std::vector<std::size_t> threads;
    for (std::size_t thread = 0; thread < 3; ++thread) {
      scenario.columns.emplace_back(1 + random.below(3));
      std::int64_t time = 0;
      for (std::size_t i = 0; i < scenario.columns.back().size(); ++i) {
        const std::int64_t call = time + 1 + static_cast<std::int64_t>(random.below(20));
        time = call + 1;
        observed.push_back({call, time, {}});
        threads.push_back(thread);
      }
    }
    bool expected = false;
    for (std::size_t a = 0; a < observed.size(); ++a) {
      for (std::size_t b = 0; b < a; ++b) {
        expected |= threads[a] != threads[b] && std::abs(observed[a].call - observed[b].call) <= 1;
      }
    }
    ASSERT_EQ(any_overlap(scenario, observed), expected);
    overlaps += expected ? 1 : 0;
  }
  EXPECT_GT(overlaps, 200);
  EXPECT_LT(overlaps, 1800);
}

using Saving = fixtures::InScratch;

TEST_F(Saving, NamesStayInsideAndNothingIsOverwritten) {
  const std::string out = scratch / "new" / "out";
  const auto save = [&](const char* contents) {
    return save_file(out, "../../x/\x1b", "same", ".txt", contents).value();
  };
  const std::string first = save("one");
  EXPECT_EQ(std::filesystem::path(first).parent_path(), out);
  EXPECT_EQ(save("one"), first);
  const std::string second = save("two");
  EXPECT_EQ(fixtures::read_file(first), "one");
  EXPECT_EQ(fixtures::read_file(second), "two");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(out), {}), 2);
}

TEST(Worker, CarriesLargeMessagesBeforeItsEnd) {
  const std::vector<Action> sent(50'000, {7, {Value::list({"a", nullptr, true}), -1}});
  const auto worker = Worker::start([&](Channel& parent) { parent.send(pack(sent)); }).value();
  EXPECT_TRUE(unpack<std::vector<Action>>(Worker::wait(worker).text) == sent);
  EXPECT_EQ(Worker::wait(worker).kind, WorkerEvent::Kind::kFinished);
}

TEST(Worker, TimeSpentStoppedIsNoHang) {
  const auto worker = Worker::start(
                          [](Channel& parent) {
                            parent.send(pack(getpid()));
                            raise(SIGSTOP);
                          },
                          {.hang_timeout = 100ms})
                          .value();
  const auto pid = unpack<pid_t>(Worker::wait(worker).text);
  const std::jthread waker([pid](const std::stop_token& stop) {
    do {
      std::this_thread::sleep_for(500ms);
    } while (!stop.stop_requested() && kill(pid, SIGCONT) == 0);
  });
  EXPECT_EQ(Worker::wait(worker).kind, WorkerEvent::Kind::kFinished);
}

// Each thread stores its own flag in one operation and loads the other's in the next. A store that
// has returned before a load is called must be seen, however weak its memory order.
class StoreThenLoad final : public scheduler::RoundWork {
 public:
  struct alignas(64) Side {
    scheduler::Stamper stamper;
    std::atomic<std::int64_t> store_called, load_called;
    std::int64_t store_returned = 0;
    std::uint64_t seen = 0;
    alignas(64) std::atomic<std::uint64_t> flag = 0;
  };

  void arrive(int /*column*/) override {}
  void run(int column, Random& /*random*/) override {
    Side& side = sides[column - 1];
    side.stamper.call(side.store_called);
    side.flag.store(round, std::memory_order_relaxed);
    side.store_returned = side.stamper.ret();
    side.stamper.call(side.load_called);
    side.seen = sides[2 - column].flag.load(std::memory_order_relaxed);
  }

  std::array<Side, 2> sides;
  std::uint64_t round = 0;
};

TEST(Latch, StampsIncreaseAndInventNoOrder) {
  scheduler::LatchDriver driver;
  driver.reserve(2);
  StoreThenLoad work;
  for (work.round = 1; work.round <= 10'000; ++work.round) {
    driver.round(2, work.round, work);
    for (int i = 0; i < 2; ++i) {
      const StoreThenLoad::Side& side = work.sides[i];
      ASSERT_LT(side.store_called, side.store_returned);
      ASSERT_LT(side.store_returned, side.load_called);
      ASSERT_TRUE(side.seen == work.round || work.sides[1 - i].store_returned >= side.load_called);
    }
  }
}

}  // namespace
}  // namespace linsift::checker
