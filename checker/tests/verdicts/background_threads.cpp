// Threads that outlive a program's body run on. One that idles or ticks neither fails a sound
// program nor hides a hang among the others.
//
// expect explore detached_cycle --mode exhaustive => fails:deadlock
// expect explore detached_cycle => fails:deadlock
// expect explore detached_cycle_and_ticker => fails:deadlock
// expect explore detached_in_order --mode exhaustive => complete
// expect explore hang_with_ticker => fails:livelock
// expect explore hang_with_two_tickers => fails:livelock
// expect explore hang_with_timed_waiter => fails:livelock
// expect explore hang_with_idler => fails:deadlock
// expect explore sound_with_ticker --executions 3000 => passes
// expect explore sound_with_ticker --mode exhaustive => passes
// expect explore sound_with_detached_ticker --executions 3000 => passes matching background-thread
// expect explore sound_with_detached_timed_waiter --executions 1000 => passes
// expect explore sound_with_idler --mode exhaustive => complete lacking background-thread
// expect explore sleeps_beside_a_ticker --executions 2 => passes
// label slow
#include <linsift/linsift.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>

namespace {

using namespace std::chrono_literals;

std::mutex left;
std::mutex right;

template <bool kInOrder>
void detaches_lockers() {
  const auto take = [](std::mutex* first, std::mutex* second) {
    const std::lock_guard outer(*first);
    const std::lock_guard inner(*second);
  };
  std::thread(take, &left, &right).detach();
  std::thread(take, kInOrder ? &left : &right, kInOrder ? &right : &left).detach();
}

template <bool kLocks>
void hands_over() {
  std::mutex mutex;
  std::condition_variable changed;
  std::atomic<bool> done = false;
  const std::jthread finisher([&] {
    std::unique_lock lock(mutex, std::defer_lock);
    if (kLocks) lock.lock();
    done = true;
    changed.notify_one();
  });
  std::unique_lock lock(mutex);
  changed.wait(lock, [&] { return done.load(); });
}

std::atomic<bool> stopped;
std::atomic<long> ticks;
std::mutex idle_mutex;
std::condition_variable never;

void tick() {
  while (!stopped) {
    ++ticks;
    std::this_thread::sleep_for(10ms);
  }
}

template <bool kTimed>
void idle() {
  std::unique_lock lock(idle_mutex);
  while (true) kTimed ? static_cast<void>(never.wait_for(lock, 2s)) : never.wait(lock);
}

template <void (*kBackground)(), void (*kBody)()>
void beside() {
  std::thread(kBackground).detach();
  kBody();
}

template <void (*kBody)()>
void with_ticker() {
  const std::jthread ticker(tick);
  kBody();
  stopped = true;
}

void sleeps() { std::this_thread::sleep_for(24h); }

}  // namespace

int main(int argc, char** argv) {
  using linsift::Program;
  return linsift::run_main(
      argc, argv, Program("detached_cycle", detaches_lockers<false>),
      Program("detached_cycle_and_ticker", beside<tick, detaches_lockers<false>>),
      Program("detached_in_order", detaches_lockers<true>),
      Program("hang_with_ticker", with_ticker<hands_over<false>>),
      Program("hang_with_two_tickers", beside<tick, with_ticker<hands_over<false>>>),
      Program("hang_with_timed_waiter", beside<idle<true>, hands_over<false>>),
      Program("hang_with_idler", beside<idle<false>, hands_over<false>>),
      Program("sound_with_ticker", with_ticker<hands_over<true>>),
      Program("sound_with_detached_ticker", beside<tick, hands_over<true>>),
      Program("sound_with_detached_timed_waiter", beside<idle<true>, hands_over<true>>),
      Program("sound_with_idler", beside<idle<false>, hands_over<true>>),
      Program("sleeps_beside_a_ticker", with_ticker<sleeps>));
}
