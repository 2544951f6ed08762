// Code that the scheduler cannot check, or only with care, as the explorer's tests run it.
#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <cstdlib>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "linsift/linsift.h"

namespace {

std::atomic<int> shared;
std::atomic<int> outside_ticks;

// The C library keeps this number, where nothing sees it or puts it back.
int count_in_secret() {
  pthread_setconcurrency(pthread_getconcurrency() + 1);
  return pthread_getconcurrency();
}

void spin_in_secret() {
  while (pthread_getconcurrency() == 0) {
  }
}

void in_two_threads(void (*work)()) {
  std::thread other(work);
  work();
  other.join();
}

void lock_in_both_orders() {
  std::mutex a;
  std::mutex b;
  const auto take = [](std::mutex* first, std::mutex* second) {
    const std::lock_guard outer(*first);
    const std::lock_guard inner(*second);
  };
  const std::jthread other(take, &a, &b);
  take(&b, &a);
}

// Two waiters count their tries, so neither looks like a spinner, and each gives the other turns.
void wait_and_count() {
  std::atomic<bool> open = false;
  const auto wait = [&] {
    for (std::atomic<int> tries = 0; !open;) ++tries;
    ++shared;
  };
  const std::jthread first(wait);
  const std::jthread second(wait);
  ++shared;
  open = true;
}

struct Nothing {};

struct Throwing {
  int draw(linsift::Random& /*random*/) const { throw std::runtime_error("no value today"); }
};

// A queue that takes two steps over each call, whose pop never finds anything, and whose take
// always finds 1.
linsift::Test<std::atomic<int>> deaf(const char* name, bool may_fail) {
  linsift::Test<std::atomic<int>> test(name);
  test.model(linsift::models::queue());
  const auto push = [](std::atomic<int>& steps, int /*value*/) { steps += ++steps; };
  test.op("push", push, linsift::gen::unique());
  auto pop = test.op("pop", [=](std::atomic<int>& steps) -> std::optional<int> {
    push(steps, 0);
    return std::nullopt;
  });
  if (may_fail) pop.may_fail();
  test.op("take", [=](std::atomic<int>& steps) { return push(steps, 0), 1; }).as("pop");
  return test;
}

linsift::Test<std::atomic<int>> counter(const char* name, const char* role) {
  linsift::Test<std::atomic<int>> test(name);
  auto add = test.op("add", [](std::atomic<int>& count) { return count++; });
  if (role != nullptr) add.role(role);
  return test;
}

std::vector<linsift::Program> programs() {
  std::vector<linsift::Program> all;
  const auto add = [&](const char* name, void (*work)()) {
    all.emplace_back(name, [work] { in_two_threads(work); });
  };
  add("process_id", [] { shared += getpid(); });
  add("endless", [] {
    while (++shared != 0) {
    }
  });
  add("stuck", spin_in_secret);
  add("killed", [] {  // By the kernel.
    const rlimit no_time = {};
    setrlimit(RLIMIT_CPU, &no_time);
    spin_in_secret();
  });
  // Only a process that has run it before can fail these two.
  add("stale_state", [] { shared += count_in_secret(); });
  add("stale_failure", [] {
    ++shared;
    linsift::require(count_in_secret() <= 2, "it has run before");
  });
  add("exception", [] {
    if (++shared == 2) throw std::runtime_error("second");
  });
  add("abort", [] {
    if (++shared == 2) std::abort();
  });
  add("fine", [] { ++shared; });
  add("outside_reader", [] { shared += outside_ticks; });
  add("outside_waiter", [] {
    for (const int seen = outside_ticks; outside_ticks == seen;) std::this_thread::yield();
  });
  all.emplace_back("counting_waiters", wait_and_count);
  all.emplace_back("outside_bystander", lock_in_both_orders);
  return all;
}

}  // namespace

int main(int argc, char** argv) {
  std::jthread outside;
  if (std::getenv("OUTSIDE") != nullptr) {
    outside = std::jthread([](const std::stop_token& stop) {
      for (; !stop.stop_requested(); ++outside_ticks) {
        std::this_thread::sleep_for(std::chrono::microseconds(50));
      }
    });
  }
  // The hooks see it read its pointer, and nothing of what it does with it.
  struct Handle {
    std::unique_ptr<unsigned> seed = std::make_unique<unsigned>();
  };
  linsift::Test<Handle> no_switch("no_switch");
  no_switch.op("count", [](Handle& handle) { return rand_r(handle.seed.get()); });
  linsift::Test<Nothing> bad_generator("bad_generator");
  bad_generator.op(
      "take", [](Nothing&, int) {}, Throwing{});
  // Results and arguments that own memory must survive the reset of the heap.
  struct Words {
    std::mutex lock;
    std::string last;
  };
  linsift::Test<Words> strings("strings");
  const auto swap = [](Words& words, std::string word) {
    const std::lock_guard hold(words.lock);
    return std::exchange(words.last, std::move(word));
  };
  strings.op("swap", swap,
             linsift::gen::one_of({"a", "a word that is too long to be kept inline"}));
  linsift::Test<std::atomic<int>> lure("lure");
  lure.op("add", [](std::atomic<int>& count) {
    if (++count == 3) std::abort();
  });
  lure.invariant([](std::atomic<int>& count) { return count != 1; });
  auto three = counter("three_scenarios", nullptr);
  three.scenario("add() | add()").scenario("add() | add() add()").scenario("add() | add() | add()");
  return linsift::run_main(argc, argv, programs(), no_switch, bad_generator, strings, three, lure,
                           counter("one_role", "only"), deaf("deaf", false), deaf("excused", true));
}
