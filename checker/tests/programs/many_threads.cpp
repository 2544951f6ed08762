// 1,024 threads at once, and any number in turn.
// expect explore at_once --executions 20 => passes matching too-many-for-weak
// expect explore at_once_faulty => fails:assertion
// expect explore in_turn --executions 20 => passes
// expect explore in_turn --executions 5 --memory weak => passes
// expect explore in_turn_faulty => fails:assertion
// expect explore detached --executions 5 => passes
// expect explore too_many => inconclusive matching 1,088 threads
// expect races in_turn --executions 5 => passes
// expect races late_race => fails:data-race
// label slow
#include <linsift/linsift.h>

#include <atomic>
#include <latch>
#include <semaphore>
#include <thread>
#include <vector>

namespace {

// Only the last two threads can lose an update.
template <int kThreads, bool kFaulty>
void at_once() {
  std::atomic<int> total = 0;
  std::atomic<int> last_two = 0;
  std::latch go(1);
  {
    std::vector<std::jthread> threads;
    threads.reserve(kThreads);
    for (int i = 0; i < kThreads; ++i) {
      threads.emplace_back([&, i] {
        go.wait();
        ++total;
        if (i >= kThreads - 2) kFaulty ? last_two.store(last_two + 1) : void(++last_two);
      });
    }
    go.count_down();
  }
  linsift::require(total == kThreads && last_two == 2, "an update was lost");
}

template <int kRounds, bool kFaulty>
void in_turn() {
  std::atomic<int> total = 0;
  int plain = 0;
  for (int round = 0; round < kRounds; ++round) {
    const auto add = [&] {
      kFaulty&& round > 64 ? total.store(total + 1)
                           : void(total.fetch_add(1, std::memory_order_relaxed));
    };
    thread_local int own = 0;
    const std::jthread first([&] { add(), plain += ++own; });
    const std::jthread second(add);
  }
  linsift::require(total == 2 * kRounds && plain == kRounds, "an update was lost");
}

void detached() {
  static std::counting_semaphore done(0);
  for (int i = 0; i < 1500; ++i) {
    std::thread([] { done.release(); }).detach();
    done.acquire();
    std::this_thread::yield();
  }
}

void late_race() {
  for (int i = 0; i < 100; ++i) std::thread([] {}).join();
  static int plain = 0;
  const std::jthread first([] { ++plain; });
  const std::jthread second([] { ++plain; });
}

}  // namespace

int main(int argc, char** argv) {
  using linsift::Program;
  return linsift::run_main(
      argc, argv, Program("at_once", at_once<1024, false>),
      Program("at_once_faulty", at_once<100, true>), Program("in_turn", in_turn<1000, false>),
      Program("in_turn_faulty", in_turn<100, true>), Program("detached", detached),
      Program("too_many", at_once<1100, false>), Program("late_race", late_race));
}
