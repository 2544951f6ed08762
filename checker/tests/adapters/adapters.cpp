// Members that need no lambda, operations that the model need not know, and the models of locks and
// channels: each with a correct object that passes, and a faulty twin that fails.
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <linsift/linsift.h>

#include <atomic>
#include <condition_variable>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <semaphore>
#include <shared_mutex>
#include <sstream>
#include <thread>

namespace {

namespace gen = linsift::gen;
namespace models = linsift::models;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

std::string report_of(linsift::detail::Runnable& test) {
  test.options().executions = 3000;
  test.options().out = testing::TempDir() + "linsift-adapters";
  std::ostringstream text;
  text << test.run();
  return text.str();
}

template <bool kFifo>
struct Boxes {
  void push(std::unique_ptr<int> item) {
    const std::lock_guard lock(mutex);
    items.insert(kFifo ? items.end() : items.begin(), std::move(item));
  }
  void push_long(const std::shared_ptr<const long>& item) {
    push(std::make_unique<int>(static_cast<int>(*item)));
  }
  std::unique_ptr<int> pop() {
    const std::lock_guard lock(mutex);
    if (items.empty()) return nullptr;
    std::unique_ptr<int> item = std::move(items.front());
    items.pop_front();
    return item;
  }
  bool try_pop(std::unique_ptr<int>& item) noexcept { return (item = pop()) != nullptr; }
  bool pop_into(int* item) {
    const std::unique_ptr<int> box = pop();
    if (box) *item = *box;
    return box != nullptr;
  }
  void count(std::size_t& size) const {
    const std::lock_guard lock(mutex);
    size = items.size();
  }

  mutable std::mutex mutex;
  std::deque<std::unique_ptr<int>> items;
};

template <class T>
std::string boxes() {
  linsift::Test<T> test("boxes");
  test.model(models::queue());
  test.op("push", &T::push, gen::unique());
  test.op("push_long", &T::push_long, gen::unique()).as("push");
  test.op("pop", &T::pop);
  test.op("try_pop", &T::try_pop).as("pop");
  test.op("pop_into", &T::pop_into).as("pop");
  test.op("size", &T::count);
  return report_of(test);
}

TEST(Adapters, TakeOutputParametersAndSmartPointers) {
  EXPECT_THAT(boxes<Boxes<true>>(), StartsWith("PASSED"));
  EXPECT_THAT(boxes<Boxes<false>>(), StartsWith("FAILED boxes (not-linearizable)"));
}

// The faulty rehash lets go of the lock while the entries are out of the table.
template <bool kFixed>
struct Table {
  void put(int key, int value) {
    const std::lock_guard lock(mutex);
    entries[key] = value;
  }
  bool find(int key, int& value) {
    const std::lock_guard lock(mutex);
    if (entries.contains(key)) value = entries[key];
    return entries.contains(key);
  }
  std::size_t size() {
    const std::lock_guard lock(mutex);
    return entries.size();
  }
  void clear() {
    const std::lock_guard lock(mutex);
    entries.clear();
  }
  void rehash() {
    std::unique_lock lock(mutex);
    std::map<int, int> old = std::exchange(entries, {});
    if (!kFixed) lock.unlock(), lock.lock();
    entries.merge(old);
  }

  std::mutex mutex;
  std::map<int, int> entries;
};

template <class T>
std::string table() {
  linsift::Test<T> test("table");
  test.model(models::map());
  test.op("rehash", &T::rehash).no_effect();
  test.op("put", &T::put, gen::range(0, 2), gen::unique());
  test.op("get", &T::find, gen::range(0, 2));
  test.op("size", &T::size);
  test.op("clear", &T::clear);
  return report_of(test);
}

TEST(NoEffect, RunsTheOperationAndBlamesTheRightOne) {
  EXPECT_THAT(table<Table<true>>(), StartsWith("PASSED"));
  const std::string report = table<Table<false>>();
  EXPECT_THAT(report, HasSubstr("rehash()"));
  EXPECT_THAT(report, testing::ContainsRegex("(get|size)[^\n]*<-- impossible"));
  EXPECT_THAT(report, Not(HasSubstr("rehash()  <--")));
}

// Its read fails while a sweep holds the lock.
struct Swept {
  std::optional<int> read() {
    const std::unique_lock lock(mutex, std::try_to_lock);
    return lock ? std::optional(7) : std::nullopt;
  }
  void sweep() { const std::lock_guard lock(mutex); }
  std::mutex mutex;
};

TEST(NoEffect, StillExcusesAFailureThatOverlapsIt) {
  for (const bool may_fail : {true, false}) {
    linsift::Test<Swept> test("swept");
    test.model(models::reg(7));
    linsift::OperationBuilder read = test.op("read", &Swept::read);
    if (may_fail) read.may_fail();
    test.op("sweep", &Swept::sweep).no_effect();
    test.options().scenario = "read() | sweep()";
    EXPECT_THAT(report_of(test), StartsWith(may_fail ? "PASSED" : "FAILED"));
  }
}

// The faulty one checks for a permit, and takes it, in two steps.
struct Permits {
  bool try_acquire() { return count.load() > 0 && (--count, true); }
  void acquire() {
    while (!try_acquire()) std::this_thread::yield();
  }
  void release() { ++count; }
  std::atomic<int> count = 1;
};
struct StandardPermits : std::counting_semaphore<> {
  StandardPermits() : counting_semaphore(1) {}
};

template <class T>
std::string permits() {
  linsift::Test<T> test("permits");
  test.model(models::semaphore(1));
  test.op("acquire", &T::acquire);
  test.op("try_acquire", &T::try_acquire).may_fail();
  test.op("release", [](T& semaphore) { semaphore.release(); });
  return report_of(test);
}

TEST(Models, Semaphore) {
  EXPECT_THAT(permits<StandardPermits>(), StartsWith("PASSED"));
  EXPECT_THAT(permits<Permits>(), StartsWith("FAILED permits (not-linearizable)"));
}

// Readers ignore the writer.
struct Careless : std::mutex {
  void lock_shared() {}
  bool try_lock_shared() { return true; }
  void unlock_shared() {}
};

template <class T>
std::string rw_lock() {
  linsift::Test<T> test("lock");
  test.model(models::rw_lock());
  test.op("lock", &T::lock);
  test.op("try_lock", &T::try_lock).may_fail();
  test.op("unlock", &T::unlock);
  test.op("lock_shared", &T::lock_shared);
  test.op("try_lock_shared", &T::try_lock_shared).may_fail();
  test.op("unlock_shared", &T::unlock_shared);
  return report_of(test);
}

TEST(Models, ReaderWriterLock) {
  EXPECT_THAT(rw_lock<std::shared_mutex>(), StartsWith("PASSED"));
  EXPECT_THAT(rw_lock<Careless>(), StartsWith("FAILED lock (not-linearizable)"));
}

template <bool kCloseWakes>
struct Pipe {
  bool send(int item) {
    std::unique_lock lock(mutex);
    changed.wait(lock, [&] { return closed || items.size() < 2; });
    if (!closed) items.push_back(item);
    changed.notify_all();
    return !closed;
  }
  bool receive(int& item) {
    std::unique_lock lock(mutex);
    changed.wait(lock, [&] { return closed || !items.empty(); });
    if (items.empty()) return false;
    item = items.front();
    items.pop_front();
    changed.notify_all();
    return true;
  }
  void close() {
    const std::lock_guard lock(mutex);
    closed = true;
    if (kCloseWakes) changed.notify_all();
  }

  std::mutex mutex;
  std::condition_variable changed;
  std::deque<int> items;
  bool closed = false;
};

template <class T>
std::string channel(bool blocking) {
  linsift::Test<T> test("channel");
  test.model(models::channel(2));
  test.op("send", &T::send, gen::unique());
  linsift::OperationBuilder receive = test.op("receive", &T::receive);
  if (blocking) receive.blocking();
  test.op("close", &T::close);
  return report_of(test);
}

TEST(Models, Channel) {
  for (const bool blocking : {false, true}) {
    EXPECT_THAT(channel<Pipe<true>>(blocking), StartsWith("PASSED"));
    EXPECT_THAT(channel<Pipe<false>>(blocking), StartsWith("FAILED channel (deadlock)"));
  }
}

}  // namespace
