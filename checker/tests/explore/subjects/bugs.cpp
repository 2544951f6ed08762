// Planted bugs, which the explorer's tests run as a user would. With FIXED in the environment each
// is its fixed twin, under the same name, as after a commit that mends it.
#include <cstdlib>
#include <string>
#include <thread>

#include "containers.h"
#include "linsift/linsift.h"

namespace subjects {
namespace {

namespace gen = linsift::gen;
namespace models = linsift::models;

const bool kFixed = std::getenv("FIXED") != nullptr;

template <class T>
linsift::Test<T> test_of(const char* name) {
  return {name, [] { return T{kFixed}; }};
}

template <class T>
linsift::Test<T> counter(const char* name) {
  auto test = test_of<T>(name);
  test.model(models::counter());
  test.op("add", &T::add, gen::range(1, 9));
  return test;
}

template <class T>
linsift::Test<T> stack(const char* name, bool with_model = true) {
  auto test = test_of<T>(name);
  if (with_model) test.model(models::stack());
  test.op("push", &T::push, gen::unique());
  test.op("pop", &T::pop);
  if constexpr (requires { T::kNodes; }) test.options().max_operations = T::kNodes - 1;
  return test;
}

linsift::Test<Ring> ring(const char* name, bool may_fail) {
  auto test = test_of<Ring>(name);
  test.model(models::queue(Ring::kCapacity));
  for (auto operation : {test.op("push", &Ring::push, gen::unique()).role("producer"),
                         test.op("pop", &Ring::pop).role("consumer")}) {
    if (may_fail) operation.may_fail();
  }
  return test;
}

linsift::Test<TwoLocks> lock_order() {
  auto test = test_of<TwoLocks>("lock_order");
  test.op("forwards", &TwoLocks::forwards);
  test.op("backwards", &TwoLocks::backwards);
  return test;
}

linsift::Test<SleepyQueue> lost_wakeup() {
  auto test = test_of<SleepyQueue>("lost_wakeup");
  test.model(models::queue());
  test.op("push", &SleepyQueue::push, gen::unique());
  test.op("pop", &SleepyQueue::pop).blocking();
  return test;
}

// Two calls can lose an update, but it takes three to crash.
linsift::Test<PlainCounter> two_faults() {
  auto test = test_of<PlainCounter>("two_faults");
  test.model(models::counter());
  const auto add = [](PlainCounter& counter, int n) {
    const int before = counter.add(n);
    if (before == 2 && !kFixed) *reinterpret_cast<volatile int*>(before * sizeof(long)) = 0;
    return before;
  };
  test.op("add", add, gen::range(1, 1));
  return test;
}

void tally() {
  std::atomic<int> total = 0;
  const auto work = [&] {
    for (int i = 0; i < 4; ++i) kFixed ? ++total : total = total + 1;
  };
  std::thread other(work);
  work();
  other.join();
  linsift::require(total > 4, "half of the updates were lost");
}

void winner() {
  std::atomic<int> order = 0;
  std::vector<std::jthread> threads;
  for (int i = 1; i <= 4; ++i) {
    threads.emplace_back([&, i] {
      for (int seen = order; !order.compare_exchange_strong(seen, seen * 10 + i);) {
      }
    });
  }
  threads.clear();
  linsift::observe(std::to_string(order));
}

}  // namespace
}  // namespace subjects

int main(int argc, char** argv) {
  using subjects::counter, subjects::ring, subjects::stack;
  return linsift::run_main(
      argc, argv, counter<subjects::PlainCounter>("lost_update"),
      counter<subjects::HopefulCounter>("weak_exchange"), counter<subjects::SpinCounter>("spin"),
      stack<subjects::FreeingStack>("use_after_free"), stack<subjects::PooledStack>("aba"),
      stack<subjects::PooledStack>("aba_without_model", false), ring("ring", true),
      ring("strict_ring", false), subjects::lock_order(), subjects::lost_wakeup(),
      subjects::two_faults(), linsift::Program("tally", subjects::tally),
      linsift::Program("winner", subjects::winner));
}
