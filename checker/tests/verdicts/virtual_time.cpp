// The clock does not run away, and only a short wait ends while other threads can go on.
//
// expect explore expires_in_a_minute --executions 20000 => passes
// expect explore expires_at_once => fails:not-linearizable
// expect explore reads_the_clock --executions 2 => passes
// expect explore waits_a_second --executions 3000 => passes
// expect explore waits_a_second --mode exhaustive => complete
// expect explore waits_a_second --early-timeouts 2s => fails:assertion
// expect explore waits_a_millisecond => fails:assertion
// expect explore waits_a_millisecond --early-timeouts 0 --executions 3000 => passes
// expect explore future_within_10s --executions 3000 => passes
// expect explore sleeps_a_second --mode exhaustive => complete
// expect explore sleeps_a_millisecond --mode exhaustive => fails:assertion
// expect explore polls_a_long_worker --executions 100 => passes
// expect explore waits_for_a_long_loop --executions 20 => passes
// expect explore spins_for_an_hour --executions 200 => passes
// expect explore naps_for_an_hour --executions 2 => passes
// expect explore gives_up_spinning --mode exhaustive => fails:assertion
// label slow
#include <linsift/linsift.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <future>
#include <mutex>
#include <optional>
#include <thread>

namespace {

using linsift::require;
using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

template <long kMicroseconds>
class ExpiringQueue {
 public:
  void push(int value) {
    const std::lock_guard lock(mutex_);
    purge();
    items_.push_back({value, Clock::now() + kMicroseconds * 1us});
  }
  std::optional<int> pop() {
    const std::lock_guard lock(mutex_);
    purge();
    if (items_.empty()) return std::nullopt;
    const int value = items_.front().value;
    items_.pop_front();
    return value;
  }

 private:
  struct Item {
    int value;
    Clock::time_point expiry;
  };

  void purge() {
    std::erase_if(items_, [](const Item& item) { return item.expiry < Clock::now(); });
  }

  std::mutex mutex_;
  std::deque<Item> items_;
};

template <class Queue>
linsift::Test<Queue> queue_test(const char* name) {
  linsift::Test<Queue> test(name);
  test.model(linsift::models::queue());
  test.op("push", &Queue::push, linsift::gen::unique());
  test.op("pop", &Queue::pop);
  return test;
}

void reads_the_clock() {
  std::mutex mutex;
  const auto start = Clock::now();
  for (int i = 0; i < 100'000; ++i) {
    const std::lock_guard lock(mutex);
    require(Clock::now() - start < 1s, "readings take no time to speak of");
  }
}

template <int kMilliseconds>
void waits() {
  std::mutex mutex;
  std::condition_variable changed;
  bool done = false;
  const std::jthread worker([&] {
    const std::lock_guard lock(mutex);
    done = true;
    changed.notify_one();
  });
  std::unique_lock lock(mutex);
  require(changed.wait_for(lock, kMilliseconds * 1ms, [&] { return done; }), "done in time");
}

void future_within_10s() {
  const auto future = std::async(std::launch::async, [] { return 1; });
  require(future.wait_for(10s) == std::future_status::ready, "ready in time");
}

template <int kMilliseconds>
void sleeps() {
  std::atomic<bool> done = false;
  const std::jthread worker([&] { done = true; });
  std::this_thread::sleep_for(kMilliseconds * 1ms);
  require(done, "done by now");
}

void polls_a_long_worker() {
  std::atomic<int> work = 0;
  std::atomic<bool> done = false;
  const std::jthread worker([&] {
    while (++work < 5000) {
    }
    done = true;
  });
  for (int i = 0; i < 50 && !done; ++i) std::this_thread::sleep_for(100ms);
  require(done, "done within five seconds");
}

void waits_for_a_long_loop() {
  std::atomic<bool> cancelled = false;
  const auto future = std::async(std::launch::async, [&] {
    for (int i = 0; i < 200'000 && !cancelled; ++i) {
    }
  });
  require(future.wait_for(2s) == std::future_status::ready, "ready in time");
}

template <bool kNaps>
void passes_an_hour() {
  const std::atomic<bool> cancelled = false;
  const auto start = Clock::now();
  while (!cancelled && Clock::now() < start + 1h) {
    if (kNaps) std::this_thread::sleep_for(1ms);
  }
  require(Clock::now() < start + 2h, "not much more than an hour");
}

void gives_up_spinning() {
  std::atomic<bool> done = false;
  const std::jthread worker([&] { done = true; });
  const auto deadline = Clock::now() + 50ms;
  while (!done) require(Clock::now() < deadline, "done in time");
}

}  // namespace

int main(int argc, char** argv) {
  using linsift::Program;
  return linsift::run_main(
      argc, argv, queue_test<ExpiringQueue<60'000'000>>("expires_in_a_minute"),
      queue_test<ExpiringQueue<0>>("expires_at_once"), Program("reads_the_clock", reads_the_clock),
      Program("waits_a_second", waits<1000>), Program("waits_a_millisecond", waits<1>),
      Program("future_within_10s", future_within_10s), Program("sleeps_a_second", sleeps<1000>),
      Program("sleeps_a_millisecond", sleeps<1>),
      Program("polls_a_long_worker", polls_a_long_worker),
      Program("waits_for_a_long_loop", waits_for_a_long_loop),
      Program("spins_for_an_hour", passes_an_hour<false>),
      Program("naps_for_an_hour", passes_an_hour<true>),
      Program("gives_up_spinning", gives_up_spinning));
}
