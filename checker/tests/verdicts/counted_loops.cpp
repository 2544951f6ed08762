// A loop that reads the same value on every turn need not be a spin. Holding its thread back must
// hide no bug, and one that ends is no livelock.
//
// expect explore announces_early_8 --mode exhaustive => fails:assertion
// expect explore announces_early_2000 --mode exhaustive => fails:assertion
// expect explore announces_early_2000 => fails:assertion
// expect explore announces_early_50000 => fails:assertion
// expect explore announces_early_200000 --mode exhaustive => fails:assertion
// expect explore announces_late_8 --mode exhaustive => complete lacking long-loop
// expect explore announces_late_2000 --mode exhaustive => complete matching long-loop
// expect explore torn_register_4 --mode exhaustive => fails:not-linearizable
// expect races torn_register_2000 => fails:not-linearizable
// expect explore sound_register_4 --mode exhaustive --ops 2 => complete
// expect explore cancelled_on_turn_11 --mode exhaustive => fails:assertion
// expect explore yields_ten_times --mode exhaustive => fails:assertion
// expect explore starts_threads --mode exhaustive => fails:assertion
// expect explore starts_threads --seed 0..3 => fails:assertion within 2000
// expect explore starts_and_joins --mode exhaustive => complete
// expect explore allocates --mode exhaustive => fails:assertion
// expect explore no_notify --mode exhaustive => fails:deadlock
// expect explore no_notify => fails:deadlock
// expect explore notifies --mode exhaustive => complete
// expect explore long_work --executions 5 => passes
// expect explore spins_then_pops --executions 50 => passes
// expect explore counts_its_wait --mode exhaustive => passes matching endless-loop
// expect explore counts_its_polite_wait --mode exhaustive => complete matching long-loop
// expect explore counts_for_ever => inconclusive matching step-limit
// expect explore spins_for_ever => fails:livelock
// expect explore counts_in_the_c_library --executions 3 => passes
// expect explore scans_stale_slots --mode exhaustive --memory weak => fails:assertion
// expect explore scans_fresh_slots --mode exhaustive --memory weak => complete
// expect explore stays_stale --mode exhaustive --memory weak => fails:assertion
// label slow
#include <linsift/linsift.h>
#include <pthread.h>

#include <array>
#include <atomic>
#include <cstdlib>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>

namespace {

using linsift::require;
using enum std::memory_order;

template <int kTurns, bool kEarly, bool kAllocates = false>
void announces() {
  std::atomic<bool> cancelled = false;
  std::atomic<bool> done = false;
  std::atomic<int> result = 0;
  const std::jthread worker([&] {
    unsigned sum = 1;
    for (int i = 0; i < kTurns && !cancelled; ++i)
      sum += kAllocates ? *std::make_unique<volatile int>(i) : i;
    if (kEarly) done = true;
    result = static_cast<int>(sum | 1);
    done = true;
  });
  if (done) require(result != 0, "done, but no result");
}

template <int kTurns, bool kTorn>
struct Register {
  void write(int value) {
    high = value;
    low = value;
  }
  int read() {
    unsigned hash = 0;
    for (int i = 0; i < kTurns; ++i) hash = hash * 31 + salt;
    const int seen = high;
    return !kTorn || seen == low ? seen : -1 - static_cast<int>(hash & 1);
  }

  std::atomic<unsigned> salt = 7;
  std::atomic<int> high = 0;
  std::atomic<int> low = 0;
};

template <class R>
linsift::Test<R> register_test(const char* name) {
  linsift::Test<R> test(name);
  test.model(linsift::models::reg(0));
  test.op("write", &R::write, linsift::gen::unique()).role("writer");
  test.op("read", &R::read).role("reader");
  return test;
}

void cancelled_on_turn_11() {
  std::atomic<bool> cancelled = false;
  const std::jthread canceller([&] { cancelled = true; });
  int turn = 0;
  while (turn < 20 && !cancelled) ++turn;
  require(turn != 11, "cancelled at the worst time");
}

void yields_ten_times() {
  std::atomic<int> count = 0;
  const std::jthread counter([&] {
    for (int i = 0; i < 10; ++i) {
      ++count;
      std::this_thread::yield();
    }
  });
  require(count != 9, "looked at the worst time");
}

int writers = 4;  // Never written, but read again after each pthread_create.
std::atomic<int> low_half;
std::atomic<int> high_half;

template <bool kJoins>
void starts_threads() {
  const auto write = [](void*) -> void* {
    low_half = 1;
    high_half = 1;
    return nullptr;
  };
  std::array<pthread_t, 4> threads{};
  for (int i = 0; i < static_cast<volatile int&>(writers); ++i) {
    pthread_create(&threads[i], nullptr, write, nullptr);
    if (kJoins) pthread_join(threads[i], nullptr);
  }
  const int seen = low_half;
  require(seen <= high_half, "saw half an update");
  for (int i = 0; !kJoins && i < writers; ++i) pthread_join(threads[i], nullptr);
}

// atomic::wait spins, then yields, and only then sleeps.
template <bool kNotifies>
void waits() {
  std::atomic<int> ready = 0;
  const std::jthread waiter([&] { ready.wait(0); });
  ready = 1;
  if (kNotifies) ready.notify_one();
}

struct SpinningQueue {
  void push(int value) {
    const std::lock_guard lock(mutex);
    items.push_back(value);
    ++size;
  }
  std::optional<int> pop() {
    for (int i = 0; i < (1 << 18) && size == 0; ++i) {
    }
    const std::lock_guard lock(mutex);
    if (items.empty()) return std::nullopt;
    --size;
    const int value = items.front();
    items.pop_front();
    return value;
  }

  std::mutex mutex;
  std::deque<int> items;
  std::atomic<int> size = 0;
};

enum class Turn { kCounts, kCountsAndYields, kOnlyReads };

template <Turn kTurn, bool kReleased>
void waits_for_a_flag() {
  std::atomic<bool> ready = false;
  const std::jthread other([&] { ready = kReleased; });
  long turns = 0;
  while (!ready) {
    if (kTurn != Turn::kOnlyReads) ++turns;
    if (kTurn == Turn::kCountsAndYields) std::this_thread::yield();
  }
  require(turns != 1L << 40, "waited very long");
}

// All that changes from turn to turn is in memory that only uninstrumented code writes.
void counts_in_the_c_library() {
  std::atomic<bool> cancelled = false;
  const auto seed = std::make_unique<unsigned>(1);
  while (!cancelled && rand_r(seed.get()) % 20'000 != 0) {
  }
}

// The shape of a scan of hazard pointers.
template <std::memory_order kPublish>
void scans() {
  std::atomic<int> count = 3;
  std::atomic<int> ready = 0;
  std::array<std::atomic<int>, 3> slots{};
  const std::jthread writer([&] {
    slots[2].store(1, relaxed);
    ready.store(1, kPublish);
  });
  if (ready.load(acquire) == 0) return;
  int sum = 0;
#pragma GCC unroll 1
  for (int i = 0; i < count.load(relaxed); ++i) sum += slots[i].load(relaxed);
  require(sum == 1, "the scan missed a slot");
}

void stays_stale() {
  std::atomic<int> data = 0;
  std::atomic<int> ready = 0;
  const std::jthread writer([&] {
    data.store(1, relaxed);
    ready.store(1, relaxed);
  });
  if (ready.load(relaxed) == 0) return;
  int tries = 0;
  while (tries < 500 && data.load(relaxed) == 0) ++tries;
  require(tries < 500, "retries are no substitute for an acquire");
}

}  // namespace

int main(int argc, char** argv) {
  using linsift::Program;
  linsift::Test<SpinningQueue> queue("spins_then_pops");
  queue.model(linsift::models::queue());
  queue.op("push", &SpinningQueue::push, linsift::gen::unique());
  queue.op("pop", &SpinningQueue::pop);
  return linsift::run_main(
      argc, argv, queue, Program("announces_early_8", announces<8, true>),
      Program("announces_early_2000", announces<2000, true>),
      Program("announces_early_50000", announces<50'000, true>),
      Program("announces_early_200000", announces<200'000, true>),
      Program("announces_late_8", announces<8, false>),
      Program("announces_late_2000", announces<2000, false>),
      Program("long_work", announces<600'000, false>),
      Program("allocates", announces<8, true, true>),
      register_test<Register<4, true>>("torn_register_4"),
      register_test<Register<2000, true>>("torn_register_2000"),
      register_test<Register<4, false>>("sound_register_4"),
      Program("cancelled_on_turn_11", cancelled_on_turn_11),
      Program("yields_ten_times", yields_ten_times),
      Program("starts_threads", starts_threads<false>),
      Program("starts_and_joins", starts_threads<true>), Program("no_notify", waits<false>),
      Program("notifies", waits<true>),
      Program("counts_its_wait", waits_for_a_flag<Turn::kCounts, true>),
      Program("counts_its_polite_wait", waits_for_a_flag<Turn::kCountsAndYields, true>),
      Program("counts_for_ever", waits_for_a_flag<Turn::kCounts, false>),
      Program("spins_for_ever", waits_for_a_flag<Turn::kOnlyReads, false>),
      Program("counts_in_the_c_library", counts_in_the_c_library),
      Program("scans_stale_slots", scans<relaxed>), Program("scans_fresh_slots", scans<release>),
      Program("stays_stale", stays_stale));
}
