// A test whose model could have rejected no history is inconclusive, however broken its container.
// One that compares a result finds the bug, and passes its fixed twin.
//
// expect explore only_push --executions 500 => inconclusive matching "limits":\["vacuous-model"\]
// expect explore only_push --mode exhaustive => inconclusive matching could have rejected no history
// expect stress only_push --executions 500 => inconclusive matching "vacuous-model"
// expect explore only_push --executions 500 --allow vacuous-model => passes matching allowed: vacuous-model
// expect explore all_unchecked --executions 500 => inconclusive matching "vacuous-model"
// expect explore pop_never_drawn --executions 500 => inconclusive matching "vacuous-model"
// expect explore push_says_true --executions 500 => inconclusive matching "vacuous-model"
// expect explore never_fills --executions 500 => inconclusive matching "vacuous-model"
// expect explore custom_void --executions 500 => inconclusive matching "vacuous-model"
// expect explore custom_any_answer --executions 500 => inconclusive matching "vacuous-model"
// expect explore broken => fails:not-linearizable
// expect explore fixed --executions 500 => passes matching "limits":\[\]
// expect explore pop_in_own_scenario --executions 500 => passes matching "limits":\[\]
// expect explore fills --executions 500 => passes matching "limits":\[\]
// expect explore lock --executions 500 => passes matching "limits":\[\]
// expect explore no_lock => fails:not-linearizable
// expect explore no_model_no_result --executions 500 => passes matching "limits":\["no-results"\]
// expect explore no_model --executions 500 => passes matching "limits":\["no-model"\]
// label slow
#include <linsift/linsift.h>

#include <array>
#include <atomic>
#include <mutex>
#include <optional>
#include <vector>

namespace {

using linsift::gen::unique;
namespace models = linsift::models;

// Unless it is locked, it loses items as soon as two threads meet.
struct Stack {
  void push(int value) { try_push(value); }
  bool try_push(int value) {
    const auto guard = locked ? std::unique_lock(mutex) : std::unique_lock<std::mutex>();
    const std::size_t top = size;
    if (top == capacity) return false;
    items[top] = value;
    size = top + 1;
    return true;
  }
  std::optional<int> pop() {
    const auto guard = locked ? std::unique_lock(mutex) : std::unique_lock<std::mutex>();
    const std::size_t top = size;
    if (top == 0) return std::nullopt;
    size = top - 1;
    return items[top - 1];
  }

  bool locked = false;
  std::size_t capacity = 512;
  std::mutex mutex = {};
  std::atomic<std::size_t> size = 0;
  std::array<std::atomic<int>, 512> items = {};
};

using StackTest = linsift::Test<Stack>;

std::vector<StackTest> stack_tests() {
  std::vector<StackTest> tests;
  const auto add = [&](const char* name, bool locked, const std::optional<linsift::AnyModel>& model,
                       std::size_t capacity = 512) -> StackTest& {
    tests.emplace_back(name, [=] { return Stack{.locked = locked, .capacity = capacity}; });
    if (model) tests.back().model(*model);
    return tests.back();
  };
  const auto with_pop = [](StackTest& test) {
    test.op("push", &Stack::push, unique());
    return test.op("pop", &Stack::pop);
  };
  add("only_push", false, models::stack()).op("push", &Stack::push, unique());
  add("push_says_true", false, models::stack()).op("push", &Stack::try_push, unique());
  add("never_fills", false, models::stack(512)).op("push", &Stack::try_push, unique());
  add("fills", true, models::stack(2), 2).op("push", &Stack::try_push, unique());
  with_pop(add("all_unchecked", false, models::stack())).unchecked();
  with_pop(add("pop_never_drawn", false, models::stack())).weight(0);
  with_pop(add("pop_in_own_scenario", true, models::stack())).weight(0);
  tests.back().scenario("push(1) | push(2) ; pop()");
  with_pop(add("broken", false, models::stack()));
  with_pop(add("fixed", true, models::stack()));
  with_pop(add("no_model", true, std::nullopt));
  add("no_model_no_result", true, std::nullopt).op("push", &Stack::push, unique());

  linsift::Model<int> custom;
  custom.op("push", [](int& count, int /*value*/) { ++count; });
  custom.op("try_push",
            [](linsift::Step& step, int& /*count*/, int /*value*/) { return step.choose(2) == 1; });
  add("custom_void", false, custom).op("push", &Stack::push, unique());
  add("custom_any_answer", false, custom).op("try_push", &Stack::try_push, unique());
  return tests;
}

// Its operations return nothing, and yet the model rejects two holders at once.
linsift::Test<std::atomic<bool>> lock_test(const char* name, bool excludes) {
  linsift::Test<std::atomic<bool>> test(name);
  test.model(models::mutex());
  test.op("acquire", [=](std::atomic<bool>& held) {
    while (held.exchange(true) && excludes) {
    }
  });
  test.op("release", [](std::atomic<bool>& held) { held = false; });
  return test;
}

}  // namespace

int main(int argc, char** argv) {
  return linsift::run_main(argc, argv, stack_tests(), lock_test("lock", true),
                           lock_test("no_lock", false));
}
