// Detections a second of a check-then-store stack, checking included: the latch driver beside one
// that starts new threads behind a std::latch each round. Usage: latch_bench [SECONDS]
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <latch>
#include <thread>
#include <vector>

#include "latch/stamper.h"
#include "linsift/linsift.h"
#include "planted/treiber_stack.h"
#include "scenario/judge.h"
#include "scenario/notation.h"
#include "stress/driver.h"

namespace linsift::checker {
namespace {

using Clock = std::chrono::steady_clock;
using Stack = planted::TreiberStack<planted::Pop::kChecksThenStores>;

// The scenario is `push(1) push(2) ; pop() | pop() ... ;`, stamped and judged as linsift does it.
Counts with_new_threads(const Definition& definition, const Scenario& scenario,
                        Clock::time_point deadline) {
  Judge judge(definition, nullptr);
  History history;
  Counts tally;
  for (; Clock::now() < deadline; ++tally.executions) {
    Stack stack;
    stack.push(1);
    stack.push(2);
    std::vector<Observed> observed = {{1, 2, {}}, {3, 4, {}}};
    observed.resize(scenario.size());
    std::latch start(std::ssize(scenario.columns));
    std::vector<std::jthread> threads;
    for (std::size_t number = 2; number < observed.size(); ++number) {
      threads.emplace_back([&, &seen = observed[number]] {
        scheduler::Stamper stamper;
        std::atomic<std::int64_t> call;
        start.arrive_and_wait();
        stamper.call(call);
        const std::optional<int> item = stack.pop();
        seen = {call, stamper.ret(), detail::encode(item)};
      });
    }
    threads.clear();
    build_history(definition, scenario, observed, false, history);
    tally.failures += judge.rule(history).value() == Ruling::kNotLinearizable ? 1 : 0;
  }
  return tally;
}

Counts with_latch_driver(const Definition& definition, const Scenario& scenario,
                         Clock::time_point deadline) {
  ListedPlan plan;
  plan.units = {{.scenario = scenario, .executions = UINT64_MAX}};
  Totals totals;
  run_rounds({definition, {}, {}}, plan, {.deadline = deadline},
             {.activity = "running", .counting = true}, totals);
  return totals.counts;
}

void compare(const char* text, std::chrono::seconds time) {
  Test<Stack> test("stack");
  test.model(models::stack());
  test.op("push", &Stack::push, gen::unique());
  test.op("pop", &Stack::pop);
  const Scenario scenario = parse_scenario(test.definition(), text).value();
  const auto measure = [&](const char* name, auto driver) {
    const Counts tally = driver(test.definition(), scenario, Clock::now() + time);
    const auto per_second = [&](std::uint64_t count) {
      return static_cast<double>(count) / static_cast<double>(time.count());
    };
    std::printf("  %-24s %10.0f rounds/s %10.1f detections/s\n", name, per_second(tally.executions),
                per_second(tally.failures));
    return static_cast<double>(tally.failures);
  };
  std::printf("%s\n", text);
  const double theirs = measure("new threads, std::latch", with_new_threads);
  const double ours = measure("linsift", with_latch_driver);
  // With no detection to divide by, one is assumed.
  std::printf("  ratio: %s%.0f\n", theirs == 0 ? "over " : "", ours / std::max(theirs, 1.0));
}

}  // namespace
}  // namespace linsift::checker

int main(int argc, char** argv) {
  const std::chrono::seconds time(argc > 1 ? std::max(1, std::atoi(argv[1])) : 5);
  linsift::checker::compare("push(1) push(2) ; pop() | pop() ;", time);
  linsift::checker::compare("push(1) push(2) ; pop() | pop() | pop() | pop() ;", time);
}
