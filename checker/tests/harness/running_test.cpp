// The public API, end to end, on real threads.
#include <sched.h>

#include <atomic>
#include <cassert>
#include <chrono>
#include <csignal>
#include <functional>
#include <map>
#include <stdexcept>

#include "harness/containers.h"
#include "harness/support.h"

namespace fixtures {
namespace {

using namespace std::chrono_literals;
using linsift::Program;
using linsift::Result;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;
namespace gen = linsift::gen;

using RealThreads = InScratch;
using Outputs = InScratch;
using Usage = InScratch;

Result run(linsift::detail::Runnable& test, std::uint64_t executions = 1000) {
  test.options().executions = executions;
  return test.run();
}

// A counter whose second add does something of the test's choosing.
struct Counter {
  int add(int n) {
    dawdle();
    const int before = value.fetch_add(n);
    if (before == 1 && second) second();
    return before;
  }
  std::function<void()> second;
  std::atomic<int> value = 0;
};

linsift::Test<Counter> counter_test(const std::function<void()>& second = nullptr) {
  linsift::Test<Counter> test("counter", [=] { return Counter{second}; });
  test.model(linsift::models::counter());
  test.op("add", &Counter::add, gen::range(1, 1));
  return test;
}

Program passing(const char* name = "passes") {
  Program program(name, [] { linsift::observe("ran"); });
  program.options().executions = 3;
  return program;
}

Program failing(const char* name = "fails", const char* message = "no") {
  return {name, [=] { linsift::require(false, message); }};
}

Program killed() {
  return {"killed", [] { raise(SIGKILL); }};
}

TEST_F(RealThreads, CatchesAndShrinksTheFaultyStackAndPassesItsTwin) {
  auto faulty = stack_test("faulty", true);
  const Result failure = run(faulty);
  ASSERT_EQ(failure.kind(), "not-linearizable") << failure;
  EXPECT_LE(failure.operations(), 4U) << failure;
  EXPECT_THAT(failure.json(), ContainsRegex(R"("rate":\{"failures":[1-9])"));
  EXPECT_THAT(read_file(failure.history()), HasSubstr(R"("model":"stack")"));
  EXPECT_THAT(read_file(failure.page()), HasSubstr("</html>"));

  auto fixed = stack_test("fixed", false);
  const Result pass = run(fixed);
  EXPECT_TRUE(pass.passed()) << pass;
  EXPECT_EQ(pass.executions(), 1000U);
}

TEST_F(RealThreads, WithNoModelTheContainerIsItsOwnSpecification) {
  for (const bool faulty : {false, true}) {
    linsift::Test<Stack> test("stack", [=] { return std::make_shared<Stack>(faulty); });
    test.op("push", &Stack::push, gen::unique());
    test.op("pop", [](auto& stack) { return stack.pop(); });
    const Result result = run(test);
    EXPECT_EQ(result.kind(), faulty ? "not-linearizable" : "") << result;
    EXPECT_EQ(result.passed(), !faulty) << result;
    if (!faulty) {
      EXPECT_THAT(result.message(), HasSubstr("cannot find a sequential bug"));
    }
  }
}

TEST_F(RealThreads, WhateverEndsAnOperationIsAFailureWithTheHistorySoFar) {
  struct Case {
    const char* kind;
    const char* message;
    void (*fault)();
  };
  const Case cases[] = {
      {"crash", "SIGSEGV", [] { raise(SIGSEGV); }},
      {"crash", "SIGABRT", [] { std::abort(); }},
      {"crash", "status 0", [] { _exit(0); }},
      {"assertion", "too many", [] { linsift::require(false, "too many"); }},
      {"assertion", "1 == 2", [] { __assert_fail("1 == 2", "a.cpp", 7, "add"); }},
      {"assertion", "from gtest", [] { EXPECT_EQ(1, 2) << "from gtest"; }},
      {"exception", "std::runtime_error: full", [] { throw std::runtime_error("full"); }},
      {"exception", "uncaught int", [] { throw 3; }},
      {"deadlock", "add(1)", [] { pause(); }},
      {"livelock", "add(1)",
       [] {
         for (std::atomic<bool> go = true; go;) continue;
       }},
  };
  for (const Case& one : cases) {
    auto test = counter_test(one.fault);
    test.options().hang_timeout = 100ms;
    const Result result = run(test);
    EXPECT_EQ(result.kind(), one.kind) << result;
    EXPECT_THAT(result.message(), HasSubstr(one.message));
    EXPECT_EQ(result.operations(), 2U) << result;
    EXPECT_THAT(read_file(result.history()), HasSubstr(R"("op":"add")"));
  }
}

TEST_F(RealThreads, SlowProgressIsNoHang) {
  linsift::Test<int> test("slow");
  test.op("nap", [](int&) { std::this_thread::sleep_for(30ms); });
  test.options().hang_timeout = 500ms;
  test.options().scenario = "nap() | nap()";
  for (int i = 0; i < 25; ++i) test.options().scenario += " nap()";
  const Result result = run(test, 1);
  EXPECT_TRUE(result.passed()) << result;
}

TEST_F(RealThreads, BlockingOperationsWaitButALostWakeUpIsADeadlock) {
  auto fixed = channel_test("fixed", false);
  fixed.scenario("; pop() | pop() ;");
  const Result pass = run(fixed);
  EXPECT_TRUE(pass.passed()) << pass;
  EXPECT_THAT(pass.json(), HasSubstr("left out 1 fixed scenario"));

  auto faulty = channel_test("faulty", true);
  faulty.options().hang_timeout = 100ms;
  const Result failure = run(faulty);
  EXPECT_EQ(failure.kind(), "deadlock") << failure;
  EXPECT_THAT(read_file(failure.history()), HasSubstr(R"("blocked":true)"));
}

TEST_F(RealThreads, InvariantsAndHooksRunWhereTheyShould) {
  static thread_local int registered = -1;
  auto test = counter_test([] { linsift::require(registered == linsift::thread_index()); });
  test.on_thread_start([](Counter&) { registered = linsift::thread_index(); });
  test.on_thread_end([](Counter&) { linsift::observe("end " + std::to_string(registered)); });
  test.invariant([](Counter& counter) {
    linsift::observe("sum " + std::to_string(counter.value));
    return counter.value < 5;
  });
  test.options().scenario = "add(1) ; add(1) | add(1) ; add(1)";
  const std::map<std::string, std::uint64_t> expected = {
      {"end 0", 50}, {"end 1", 50}, {"end 2", 50}, {"sum 1", 50}, {"sum 3", 50}, {"sum 4", 50}};
  EXPECT_EQ(run(test, 50).outcomes(), expected);

  test.options().scenario = "add(1) ; add(1) | add(1) ; add(1) add(1)";
  EXPECT_EQ(run(test).kind(), "invariant");
}

TEST_F(RealThreads, WhatNeverOverlappedIsInconclusive) {
  const Printed printed = main_of({"--threads", "1", "--executions", "50"}, counter_test());
  EXPECT_EQ(printed.code, 3);
  EXPECT_THAT(printed.out, HasSubstr("no two operations overlapped"));
}

TEST_F(RealThreads, WorksWithManyThreadsOnOneCore) {
  cpu_set_t all;
  cpu_set_t one;
  sched_getaffinity(0, sizeof all, &all);
  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  sched_setaffinity(0, sizeof one, &one);
  const Printed printed = main_of({"--threads", "8", "--executions", "300"}, counter_test());
  sched_setaffinity(0, sizeof all, &all);
  EXPECT_EQ(printed.code, 0) << printed.out;
}

TEST_F(RealThreads, ShardsAndJobsSplitTheSameWork) {
  linsift::Test<int> test("draws");
  test.op(
      "see", [](int&, int v) { linsift::observe(std::to_string(v)); }, gen::range(0, 999));
  test.model(linsift::Model<int>().op("see", [](int&, int) {}));
  const auto whole = run(test, 205).outcomes();
  test.options().jobs = 2;
  EXPECT_EQ(run(test, 205).outcomes(), whole);
  std::map<std::string, std::uint64_t> joined;
  for (int index = 1; index <= 3; ++index) {
    test.options().shard = {index, 3};
    for (const auto& [outcome, count] : run(test, 205).outcomes()) joined[outcome] += count;
  }
  EXPECT_EQ(joined, whole);
}

TEST_F(RealThreads, ALongRunIsOneHistory) {
  const Printed pass = main_of({"--long-run", "3000"}, counter_test());
  EXPECT_EQ(pass.code, 0) << pass.out;
  EXPECT_THAT(pass.out, HasSubstr("1 execution of 3,000 operations"));

  linsift::Test<std::atomic<int>> skips("skips");
  skips.model(linsift::models::counter());
  skips.op(
      "add", [](std::atomic<int>& c, int n) { return (c += n) - (c > 15'000 ? 0 : n); },
      gen::range(1, 1));
  const Printed failure = main_of({"--long-run", "20000", "--json"}, skips);
  EXPECT_THAT(failure.out,
              HasSubstr(R"("kind":"not-linearizable","scenario":"","operations":20000)"));
}

TEST_F(RealThreads, AProgramStartsItsOwnThreads) {
  Program throws("throws", [] { std::thread([] { throw std::logic_error("lost"); }).join(); });
  EXPECT_EQ(run(throws).kind(), "exception");
  Program joins("joins", [] {
    std::thread([] { linsift::observe(std::to_string(linsift::thread_index())); }).join();
  });
  const Result result = run(joins, 20);
  EXPECT_TRUE(result.passed()) << result;
  EXPECT_EQ(result.outcomes().at("1"), 20U);
}

TEST_F(RealThreads, AnInterruptIsNeverAPassAndStopsTheTestsAfterIt) {
  const Program interrupts("interrupts", [] { kill(getppid(), SIGINT); });
  const Printed printed = main_of({"--time", "60s"}, interrupts, failing());
  EXPECT_EQ(printed.code, 3);
  EXPECT_THAT(printed.out, HasSubstr("INCONCLUSIVE fails: interrupted"));
}

TEST_F(RealThreads, AnInterruptWhileShrinkingKeepsTheFailure) {
  const std::filesystem::path found = scratch / "found";
  auto test = counter_test([&] {
    if (!std::filesystem::create_directory(found)) kill(getppid(), SIGINT);
    linsift::require(false);
  });
  const Printed printed = main_of({}, test);
  EXPECT_EQ(printed.code, 1);
  EXPECT_THAT(printed.out, HasSubstr("Shrinking was interrupted"));
}

struct Point {
  int x = 0;
  std::string label;
};
linsift::Value to_value(const Point& point) { return linsift::Value::list({point.x, point.label}); }
void from_value(const linsift::Value& value, Point& point) {
  point = {static_cast<int>(value.as_list()[0].as_integer()),
           std::string(value.as_list()[1].as_string())};
}
struct Points {
  Point draw(linsift::Random& random) const {
    return {50 + static_cast<int>(random.below(50)), "p"};
  }
  std::vector<Point> shrink(const Point& point) const {
    return point.x > 7 ? std::vector<Point>{{7, "p"}} : std::vector<Point>();
  }
};

TEST_F(RealThreads, UsersOwnTypesAndGeneratorsShrink) {
  linsift::Test<int> test("points");
  test.op(
      "mark",
      [](int&, const Point& point, std::string_view tag, long n) {
        linsift::require(n < 3);
        return std::pair(point, std::string(tag));
      },
      Points(), gen::one_of({"a", "b"}), gen::range(0, 100));
  EXPECT_EQ(run(test).scenario(), R"(mark([7,"p"], "a", 3) ; ;)");
}

TEST_F(Outputs, ExitCodesRank) {
  linsift::Test<int> empty("empty");
  EXPECT_EQ(main_of({}, passing()).code, 0);
  EXPECT_EQ(main_of({}, killed(), passing()).code, 3);
  EXPECT_EQ(main_of({}, killed(), failing(), passing()).code, 1);
  EXPECT_EQ(main_of({}, failing(), empty, killed()).code, 2);
}

TEST_F(Outputs, WithJsonStandardOutputHoldsNothingElse) {
  setenv("GITHUB_ACTIONS", "true", 1);
  const Program chatty("chatty", [] {
    std::puts("hello");
    std::fflush(stdout);
  });
  const Printed printed = main_of({"--json", "--executions", "2"}, chatty, passing(), failing());
  EXPECT_THAT(printed.out,
              testing::MatchesRegex(R"(\{"test":"chatty","status":"passed","executions":2,[^)"
                                    "\n]*\n"
                                    R"(\{"test":"passes"[^)"
                                    "\n"
                                    R"(]*"outcomes":\{"ran":2\}[^)"
                                    "\n]*\n"
                                    R"(\{"test":"fails","status":"failed"[^)"
                                    "\n]*\n"));
  EXPECT_THAT(printed.err, HasSubstr("hello"));
}

TEST_F(Outputs, HostileTextStaysTextEverywhere) {
  const std::string junit = scratch / "reports/";
  const std::string summary = scratch / "summary.md";
  setenv("GITHUB_ACTIONS", "true", 1);
  setenv("GITHUB_STEP_SUMMARY", summary.c_str(), 1);
  setenv("LINSIFT_FLAGS", ("--junit '" + junit + "'").c_str(), 1);
  const Printed printed =
      main_of({}, failing("../a,b:\x1b<i>", "50%\n::stop::</pre>&\xff"), killed(), passing());
  EXPECT_THAT(printed.out,
              ContainsRegex("\n::error file=[^,]*running_test.cpp,line=[0-9]+,title="));
  EXPECT_THAT(printed.out, HasSubstr("../a%2Cb%3A\\x1b<i>%3A assertion::"));
  EXPECT_THAT(printed.out, HasSubstr("50%25 ::stop"));
  const std::string xml = read_file(junit + "suite.xml");
  EXPECT_THAT(xml, HasSubstr(R"(tests="3" failures="1" errors="1")"));
  for (const std::string& text : {xml, read_file(summary)}) {
    EXPECT_THAT(text, HasSubstr("::stop::&lt;/pre&gt;&amp;\\xff"));
    EXPECT_THAT(text, Not(HasSubstr("<i>")));
  }
  for (const std::string& text : {xml, printed.out}) EXPECT_THAT(text, Not(HasSubstr("\x1b")));
}

TEST_F(Outputs, TheStepSummaryStaysWithinWhatGitHubTakes) {
  const std::string summary = scratch / "summary.md";
  setenv("GITHUB_ACTIONS", "true", 1);
  setenv("GITHUB_STEP_SUMMARY", summary.c_str(), 1);
  const auto added_after = [&](std::size_t bytes) {
    std::ofstream(summary) << std::string(bytes, ' ');
    main_of({}, failing());
    return read_file(summary).substr(bytes);
  };
  EXPECT_THAT(added_after(1000), HasSubstr("<details>"));
  EXPECT_THAT(added_after(700'000), AllOf(HasSubstr("<b>failed</b>"), Not(HasSubstr("<details>"))));
  EXPECT_THAT(added_after(899'999), HasSubstr("only in the log"));
  EXPECT_EQ(added_after(900'000), "");
}

TEST_F(Outputs, AFailureIsToldEvenIfItCannotBeSaved) {
  std::ofstream(scratch / "file") << "in the way";
  const std::string out = scratch / "file" / "out";
  const Printed printed = main_of({"--out", out.c_str()}, failing());
  EXPECT_EQ(printed.code, 1);
  EXPECT_THAT(printed.out, HasSubstr("cannot write to"));
}

TEST_F(Usage, FlagsSelectAndOverride) {
  const std::vector<Program> tests = {passing("a1"), passing("a2"), failing("b")};
  EXPECT_EQ(main_of({"--list", "--filter", "a*"}, tests).out, "a1\na2\n");
  setenv("LINSIFT_FLAGS", "--executions 7 --filter a2", 1);
  EXPECT_EQ(tests[1].run().executions(), 7U);
  EXPECT_EQ(tests[0].run().exit_code(), 2);
  EXPECT_THAT(main_of({"--executions=9"}, tests).out, StartsWith("PASSED a2: 9 executions"));
  unsetenv("LINSIFT_FLAGS");
  EXPECT_THAT(main_of({"--seed", "random"}, passing()).out, HasSubstr("The seed was "));
  EXPECT_THAT(main_of({"--time", "300ms"}, passing()).out, Not(HasSubstr(": 3 executions")));
}

TEST_F(Usage, BadFlagsExit2AndSayWhy) {
  const std::pair<std::vector<const char*>, const char*> cases[] = {
      {{"--bogus"}, "--executions"},
      {{"stray"}, "unexpected word stray"},
      {{"--mode", "fast"}, "explore, exhaustive, stress"},
      {{"--executions", "-1"}, "--executions"},
      {{"--executions", "0"}, "from 1"},
      {{"--threads", "17"}, "from 1 to 16"},
      {{"--time", "soon"}, "10s"},
      {{"--shard", "3/2"}, "I/N"},
      {{"--shard", "1"}, "I/N"},
      {{"--seed"}, "--seed"},
      {{"--filter", "nothing"}, "the tests are counter"},
      {{"--scenario", "; sub(1) ;"}, "the operations are add(_)"},
      {{"--mode", "exhaustive"}, "no scheduler"},
      {{"--memory", "weak"}, "needs the scheduler"},
      {{"--non-blocking"}, "needs the scheduler"},
      {{"--replay", "a.schedule"}, "needs the scheduler"},
      {{"--break-at", "3"}, "needs --replay"},
      {{"--junit", "/dev/null/a.xml"}, "cannot write"},
  };
  for (const auto& [words, cause] : cases) {
    const Printed printed = main_of(words, counter_test());
    EXPECT_EQ(printed.code, 2) << words[0];
    EXPECT_THAT(printed.err, HasSubstr(cause));
    EXPECT_EQ(printed.out, "");
  }
}

TEST_F(Usage, ADefaultThatCannotApplyIsDroppedAloud) {
  Program program = passing();
  program.options().memory = linsift::Memory::kWeak;
  const Printed printed = main_of({}, program);
  EXPECT_EQ(printed.code, 0);
  EXPECT_THAT(printed.out, HasSubstr("--memory cannot apply"));
}

TEST_F(Usage, MistakesInATestExit2) {
  using Change = void (*)(linsift::Test<Counter>&);
  const std::pair<const char*, Change> cases[] = {
      {"two have that name", [](auto& t) { t.op("add", &Counter::add, gen::range(1, 1)); }},
      {".as()", [](auto& t) { t.op("plus", &Counter::add, gen::range(1, 1)); }},
      {"no value to draw", [](auto& t) { t.op("a", &Counter::add, gen::range(2, 1)).as("add"); }},
      {"negative",
       [](auto& t) { t.op("a", &Counter::add, gen::range(1, 1)).as("add").weight(-1); }},
      {"bad scenario", [](auto& t) { t.scenario("add(1"); }},
      {"options().threads", [](auto& t) { t.options().threads = 0; }},
      {"the model failed",
       [](auto& t) {
         t.model(linsift::Model<int>().op("add", [](int&, int) -> int { throw 1; }));
       }},
  };
  for (const auto& [cause, change] : cases) {
    auto test = counter_test();
    change(test);
    const Result result = test.run();
    EXPECT_EQ(result.exit_code(), 2) << result;
    EXPECT_THAT(result.message(), HasSubstr(cause));
  }
}

}  // namespace
}  // namespace fixtures
