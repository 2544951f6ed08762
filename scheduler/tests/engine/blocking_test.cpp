// Locks, waits, time and spinning.
#include <gtest/gtest.h>
#include <pthread.h>

#include <atomic>
#include <barrier>
#include <chrono>
#include <condition_variable>
#include <future>
#include <latch>
#include <memory>
#include <mutex>
#include <semaphore>
#include <shared_mutex>
#include <thread>

#include "absl/synchronization/mutex.h"
#include "engine/explore.h"

namespace linsift::scheduler {
namespace {

using namespace std::chrono_literals;

template <class Work>
void on_threads(int count, Work work) {
  std::vector<std::jthread> threads;
  threads.reserve(count);
  for (int i = 0; i < count; ++i) threads.emplace_back(work, i);
}

void expect_passes(Body body) {
  Settings weak;
  weak.weak_memory = true;
  for (const Settings& settings : {Settings{}, with_plain_switches(), weak}) {
    for (std::size_t kind = 0; kind < search_table().size(); ++kind) {
      EXPECT_EQ(explore(body, settings, 40, static_cast<SearchKind>(kind)), kPasses)
          << search_table()[kind].name << " plain " << settings.plain_switches << " weak "
          << settings.weak_memory;
    }
  }
}

struct NoLock {
  void lock() {}
  void unlock() {}
};
struct SpinningLock {
  void lock() {
    while (held.exchange(true, std::memory_order_acquire)) {
      while (held.load(std::memory_order_relaxed)) {
      }
    }
  }
  void unlock() { held.store(false, std::memory_order_release); }
  std::atomic<bool> held = false;
};
struct WaitingLock {
  void lock() {
    while (held.exchange(1) != 0) held.wait(1);
  }
  void unlock() {
    held = 0;
    held.notify_one();
  }
  std::atomic<int> held = 0;
};
struct AbseilLock {
  void lock() { mutex.Lock(); }
  void unlock() { mutex.Unlock(); }
  absl::Mutex mutex;
};

template <class Lock>
void excludes() {
  Lock lock;
  int count = 0;
  on_threads(3, [&](int) {
    const std::lock_guard guard(lock);
    const int seen = count;
    std::this_thread::yield();
    count = seen + 1;
  });
  require(count == 3);
}

TEST(Locks, EachKindExcludes) {
  EXPECT_NE(explore(excludes<NoLock>, {}, 10), kPasses);
  expect_passes(excludes<std::mutex>);
  expect_passes(excludes<std::recursive_timed_mutex>);
  expect_passes(excludes<std::shared_mutex>);
  expect_passes(excludes<SpinningLock>);
  expect_passes(excludes<WaitingLock>);
  expect_passes(excludes<AbseilLock>);
}

TEST(Locks, ReadersShareAndOrderOnlyWriters) {
  expect_passes([] {
    std::shared_mutex mutex;
    std::latch both(2);
    int value = 0;
    on_threads(3, [&](int i) {
      if (i == 0) {
        both.wait();
        const std::unique_lock lock(mutex);
        value = 1;
        return;
      }
      const std::shared_lock lock(mutex);
      both.arrive_and_wait();
      require(value == 0);
    });
  });
  const Body writes_under_a_shared_lock = [] {
    std::shared_mutex mutex;
    int value = 0;
    on_threads(2, [&](int i) {
      const std::shared_lock lock(mutex);
      value = i;
    });
  };
  EXPECT_EQ(explore(writes_under_a_shared_lock, {}, 10),
            Ends{engine()->detects_races() ? End::kDataRace : End::kFinished});
}

template <bool kSameOrder>
void takes_two_locks() {
  std::array<std::mutex, 2> locks;
  on_threads(2, [&](int i) {
    const std::lock_guard first(locks[kSameOrder ? 0 : i]);
    const std::lock_guard second(locks[kSameOrder ? 1 : 1 - i]);
  });
}

TEST(Locks, OppositeOrdersDeadlock) {
  EXPECT_TRUE(can_end(End::kDeadlock, takes_two_locks<false>));
  expect_passes(takes_two_locks<true>);
}

enum class Waiting { kInALoop, kOnce, kWithoutChecking };

template <Waiting kHow>
void hands_over() {
  std::mutex mutex;
  std::condition_variable changed;
  bool ready = false;
  std::jthread other([&] {
    const std::lock_guard lock(mutex);
    ready = true;
    changed.notify_one();
  });
  std::unique_lock lock(mutex);
  if (kHow == Waiting::kInALoop) changed.wait(lock, [&] { return ready; });
  if (kHow == Waiting::kWithoutChecking || !ready) changed.wait(lock);
  require(ready);
}

TEST(Conditions, WakeUpsCanBeLostOrSpurious) {
  expect_passes(hands_over<Waiting::kInALoop>);
  EXPECT_TRUE(can_end(End::kAssertion, hands_over<Waiting::kOnce>));
  EXPECT_TRUE(can_end(End::kDeadlock, hands_over<Waiting::kWithoutChecking>));
}

TEST(Waits, TheStandardLibrarysAllWork) {
  expect_passes([] {
    std::promise<int> promise;
    std::jthread other([&] { promise.set_value(3); });
    require(promise.get_future().get() == 3);
    require(std::async(std::launch::async, [] { return 4; }).get() == 4);
  });
  expect_passes([] {
    std::barrier barrier(2);
    std::array<int, 2> values{};
    on_threads(2, [&](int i) {
      values[i] = 1;
      barrier.arrive_and_wait();
      require(values[1 - i] == 1);
    });
  });
  expect_passes([] {
    std::binary_semaphore ready(0);
    int value = 0;
    std::jthread other([&] {
      value = 1;
      ready.release();
    });
    ready.acquire();
    require(value == 1);
  });
}

TEST(Waits, AbseilConditionsWork) {
  expect_passes([] {
    absl::Mutex mutex;
    bool ready = false;
    on_threads(3, [&](int i) {
      i == 0 ? mutex.Lock() : mutex.LockWhen(absl::Condition(&ready));
      require(ready == (i != 0));
      ready = true;
      mutex.Unlock();
    });
  });
}

TEST(Once, InitialisersRunOnceAndAreWaitedFor) {
  expect_passes([] {
    std::once_flag once;
    int runs = 0;
    on_threads(3, [&](int) {
      std::call_once(once, [&] {
        std::this_thread::yield();
        ++runs;
      });
      static const int value = (std::this_thread::yield(), runs++);
      require(value == 1);
    });
    require(runs == 2);
  });
}

TEST(Threads, LocalsAreDestroyedBeforeAJoinReturns) {
  expect_passes([] {
    static std::atomic<int> destroyed = 0;
    struct Counted {
      ~Counted() { ++destroyed; }
    };
    pthread_key_t key{};
    pthread_key_create(&key, [](void*) { destroyed += 10; });
    on_threads(2, [&](int) {
      thread_local const Counted counted;
      pthread_setspecific(key, &counted);
    });
    require(destroyed == 22);
  });
}

TEST(Time, IsVirtual) {
  expect_passes([] {
    const auto start = std::chrono::steady_clock::now();
    std::this_thread::sleep_for(24h);
    std::promise<void> never;
    require(never.get_future().wait_for(24h) == std::future_status::timeout);
    while (std::chrono::steady_clock::now() < start + 48h + 1s) {
    }
  });
}

template <int kMilliseconds>
void expects_no_time_out() {
  std::timed_mutex mutex;
  on_threads(2, [&](int) {
    require(mutex.try_lock_for(kMilliseconds * 1ms));
    mutex.unlock();
  });
}

TEST(Time, OnlyAShortWaitRunsOutWhileOthersCanGoOn) {
  const Ends either = {End::kFinished, End::kAssertion};
  EXPECT_EQ(explore(expects_no_time_out<990>), either);
  EXPECT_EQ(explore(expects_no_time_out<1000>), kPasses);
  Settings settings;
  settings.early_timeouts = std::chrono::nanoseconds(2s).count();
  EXPECT_EQ(explore(expects_no_time_out<1000>, settings), either);
  settings.early_timeouts = 0;
  EXPECT_EQ(explore(expects_no_time_out<1>, settings), kPasses);
}

template <long kTries, bool kYields = false>
void spins_in_vain() {
  std::atomic<bool> never = false;
  for (long i = 0; (kTries == 0 || i < kTries) && !never; i += kTries != 0 ? 1 : 0) {
    if (kYields) std::this_thread::yield();
  }
}

TEST(Spinning, ALivelockRepeatsOrKeepsYielding) {
  constexpr long kVeryMany = 1L << 40;
  EXPECT_EQ(explore(spins_in_vain<900'000>, {}, 2), kPasses);
  EXPECT_EQ(explore(spins_in_vain<400'000, true>, {}, 2), kPasses);
  EXPECT_EQ(explore(spins_in_vain<0>, {}, 2), Ends{End::kLivelock});
  EXPECT_EQ(explore(spins_in_vain<kVeryMany, true>, {}, 1), Ends{End::kLivelock});
  EXPECT_EQ(explore(spins_in_vain<kVeryMany>, {}, 1), Ends{End::kStepLimit});
}

TEST(Spinning, PollersLetTheOthersRun) {
  expect_passes([] {
    SpinningLock lock;
    bool ready = false;
    on_threads(3, [&](int i) {
      for (bool done = false; !done;) {
        const std::lock_guard guard(lock);
        done = ready |= i == 2;
      }
    });
  });
}

template <bool kNotifies>
void waits_for_a_flag() {
  std::atomic<int> flag = 0;
  std::jthread other([&] {
    flag = 1;
    if (kNotifies) flag.notify_one();
  });
  flag.wait(0);
}

TEST(Spinning, ASpinCanRunOutAndSleep) {
  EXPECT_TRUE(can_end(End::kDeadlock, waits_for_a_flag<false>));
  EXPECT_EQ(explore(waits_for_a_flag<true>), kPasses);
}

TEST(SharedPointers, TheirAtomicFunctionsNeitherHangNorRace) {
  expect_passes([] {
    auto shared = std::make_shared<int>(1);
    on_threads(2, [&](int i) {
      if (i == 0) std::atomic_store(&shared, std::make_shared<int>(2));
      require(*std::atomic_load(&shared) > 0);
    });
  });
  expect_passes([] {
    std::atomic<std::shared_ptr<int>> shared = std::make_shared<int>(1);
    on_threads(2, [&](int i) {
      if (i == 0) shared = std::make_shared<int>(2);
      require(*shared.load() > 0);
    });
  });
}

TEST(Spinning, EndlessProgressIsCutOff) {
  const Body body = [] {
    for (std::atomic<long> count = 1; count++ != 0;) {
    }
  };
  EXPECT_EQ(explore(body, {}, 1), Ends{End::kStepLimit});
}

}  // namespace
}  // namespace linsift::scheduler
