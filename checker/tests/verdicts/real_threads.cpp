// Real threads run their operations at the same time, and a bug that needs that is reported.
//
// expect stress split => fails:not-linearizable within 1
// expect stress atomic => passes matching "overlapped":100\b
#include <linsift/linsift.h>

#include <atomic>
#include <chrono>
#include <latch>

namespace {

// Each add waits half-way for the other, so they meet however the machine schedules them.
class Counter {
 public:
  int split_add(int n) {
    const int before = count_.load();
    both_inside_.arrive_and_wait();
    count_.store(before + n);
    return before;
  }

  int atomic_add(int n) {
    both_inside_.arrive_and_wait();
    return count_.fetch_add(n);
  }

 private:
  std::atomic<int> count_{0};
  std::latch both_inside_{2};
};

linsift::Test<Counter> counter_test(const char* name, int (Counter::*add)(int)) {
  linsift::Test<Counter> test(name);
  test.model(linsift::models::counter());
  test.op("add", add, linsift::gen::range(1, 1));
  test.options().scenario = "add(1) | add(1)";
  test.options().executions = 100;
  return test;
}

}  // namespace

int main(int argc, char** argv) {
  auto split = counter_test("split", &Counter::split_add);
  // Each smaller scenario that the shrinker tries waits for ever.
  split.options().hang_timeout = std::chrono::milliseconds(300);
  return linsift::run_main(argc, argv, split, counter_test("atomic", &Counter::atomic_add));
}
