// Reports that once pointed the wrong way: hints, rare events, names and lines.
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <linsift/linsift.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <condition_variable>
#include <deque>
#include <fstream>
#include <list>
#include <mutex>
#include <new>
#include <sstream>
#include <thread>

namespace {

namespace gen = linsift::gen;
using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

std::string report_of(linsift::detail::Runnable& test) {
  test.options().out = testing::TempDir() + "linsift-wording";
  std::ostringstream text;
  text << test.run();
  return text.str();
}

std::string report_of(void (*body)()) {
  linsift::Program program("program", body);
  return report_of(program);
}

// With kLoses, push() clears an inbox that it found empty a moment ago. Otherwise pop() gives up if
// the lock is taken.
template <bool kLoses>
class Inbox {
 public:
  void push(int value) {
    std::unique_lock lock(mutex_);
    if (kLoses && items_.empty()) {
      lock.unlock(), lock.lock();
      items_.clear();
      lock.unlock(), lock.lock();
    }
    items_.push_back(value);
  }
  std::optional<int> pop() {
    std::unique_lock lock(mutex_, std::defer_lock);
    if (kLoses) lock.lock();
    if ((!kLoses && !lock.try_lock()) || items_.empty()) return std::nullopt;
    const int value = items_.front();
    items_.pop_front();
    return value;
  }

 private:
  std::mutex mutex_;
  std::deque<int> items_;
};

template <class T>
std::string inbox(const char* scenario) {
  linsift::Test<T> test("inbox");
  test.model(linsift::models::queue());
  test.op("push", &T::push, gen::unique());
  test.op("try_pop", &T::pop).as("pop");
  test.options().scenario = scenario;
  return report_of(test);
}

TEST(Hint, IsGivenOnlyIfTheWholeTestPassesWithIt) {
  EXPECT_THAT(inbox<Inbox<false>>(""), HasSubstr("test.op(\"try_pop\", ...).may_fail();"));
  // In this scenario nothing shows that the item is gone for good.
  for (const char* scenario : {"", "push(1) | push(2) try_pop()"}) {
    EXPECT_THAT(inbox<Inbox<true>>(scenario),
                AllOf(StartsWith("FAILED"), Not(HasSubstr("may_fail")), HasSubstr(" is lost: ")));
  }
}

std::atomic<int> chores;
void do_chores() {
  for (int i = 0; i < 150; ++i) chores += i;
}

TEST(Needs, ASpuriousWakeUp) {
  const std::string report = report_of([] {
    std::atomic<int> word = 0;
    const std::jthread signaller([&] {
      word = 1;
      syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, 1, nullptr, nullptr, 0);
    });
    do_chores();
    syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, 0, nullptr, nullptr, 0);
    const bool signalled = word == 1;
    do_chores();
    linsift::require(signalled, "went on without the signal");
  });
  EXPECT_THAT(report, HasSubstr("without the signal.\nIt needs a spurious wake-up (step "));
  EXPECT_THAT(report, Not(ContainsRegex("time.out")));
}

TEST(Needs, AWeakCompareExchangeToFail) {
  EXPECT_THAT(report_of([] {
                std::atomic<int> word = 0;
                int expected = 0;
                linsift::require(word.compare_exchange_weak(expected, 1), "it failed");
              }),
              HasSubstr("it failed.\nIt needs a weak compare-exchange to fail spuriously (step "));
}

template <bool kSignals>
void wait_briefly() {
  std::mutex mutex;
  std::condition_variable changed;
  bool ready = false;
  const std::jthread signaller([&] {
    const std::lock_guard lock(mutex);
    ready = kSignals;
    changed.notify_one();
  });
  std::unique_lock lock(mutex);
  linsift::require(changed.wait_for(lock, std::chrono::milliseconds(1), [&] { return ready; }),
                   "late");
}

TEST(Needs, AnEarlyTimeOutAndNotOneThatIsDue) {
  EXPECT_THAT(report_of(wait_briefly<true>), HasSubstr("late.\nIt needs an early time-out (step "));
  EXPECT_THAT(report_of(wait_briefly<false>),
              AllOf(StartsWith("FAILED"), Not(HasSubstr("It needs"))));
}

TEST(Message, OfSeveralLinesIsPutOnOne) {
  EXPECT_THAT(report_of([] { linsift::require(false, "Expected:\n  1\nbut got\n  2\n"); }),
              HasSubstr(": Expected: 1 but got 2.\n"));
}

struct Header {
  long capacity;
  long checksum;
};
template <class Count>
struct Cell {
  Count misses, hits;
};

// One block holds a header, and then cells.
template <class Count>
class Table {
 public:
  Table() : header_(new (operator new(sizeof(Header) + 2 * sizeof(Cell<Count>))) Header{2, 0}) {
    new (header_ + 1) Cell<Count>[2] {};
  }
  Table(const Table&) = delete;
  ~Table() { operator delete(header_); }
  long add(int n) {
    Cell<Count>& cell = reinterpret_cast<Cell<Count>*>(header_ + 1)[header_->capacity - 1];
    const long old = cell.hits;
    std::this_thread::yield();
    cell.hits = old + n;
    return old;
  }

 private:
  Header* header_;
};

// The control: the same block is a true array.
struct Array {
  long add(int n) {
    const long old = headers[2].checksum;
    std::this_thread::yield();
    headers[2].checksum = old + n;
    return old;
  }
  std::unique_ptr<Header[]> headers{new Header[3]{}};
};

struct Overlaid {
  long add(int n) {
    const long old = slot.count;
    std::this_thread::yield();
    slot.count = old + n;
    return old;
  }
  union {
    long link;
    long count = 0;
  } slot;
};

template <class T>
std::string counter() {
  linsift::Test<T> test("counter");
  test.model(linsift::models::counter());
  test.op("add", &T::add, gen::range(1, 2));
  return report_of(test);
}

TEST(Names, AreOffsetsWhereTheTypeIsInDoubt) {
  EXPECT_THAT(counter<Table<std::atomic<long>>>(),
              AllOf(HasSubstr("header_+40"), Not(HasSubstr("checksum"))));
  EXPECT_THAT(counter<Table<long>>(), AllOf(HasSubstr("header_+40"), Not(HasSubstr("checksum"))));
  EXPECT_THAT(counter<Array>(), HasSubstr("write headers[2].checksum = "));
  EXPECT_THAT(counter<Overlaid>(), AllOf(HasSubstr("write slot = "), Not(HasSubstr("link"))));
}

TEST(Lines, OfTheLibraryAreShownWhereTheFaultIsThere) {
  const std::string report = report_of([] {
    auto items = std::make_unique<std::list<int>>(1, 7);
    const std::list<int>* volatile alias = items.get();
    items.reset();
    linsift::require(alias->size() == 1, "unreached");
  });
  EXPECT_THAT(report,
              ContainsRegex("used by[^\n]*\n[^\n]* stl_list.h:[0-9]+ [^\n]*\n[^\n]* wording.cpp:"));
  EXPECT_THAT(report, Not(ContainsRegex("freed by[^\n]*\n[^\n]*[.]h:")));
  EXPECT_THAT(report, Not(HasSubstr(" -g")));
}

TEST(Page, MarksTheStepsOfTheFault) {
  const std::string report = report_of([] {
    std::atomic<std::atomic<int>*> shared = new std::atomic<int>(1);
    const std::jthread owner([&] { delete shared.exchange(nullptr); });
    if (const std::atomic<int>* const seen = shared) static_cast<void>(seen->load());
  });
  const std::size_t begin = report.find(testing::TempDir(), report.find("\nSaved\n"));
  std::ostringstream page;
  page << std::ifstream(report.substr(begin, report.find('\n', begin) - begin)).rdbuf();
  const std::string steps = page.str().substr(page.str().find("\"steps\":["), 2000);
  EXPECT_THAT(steps, ContainsRegex("\"load shared[^]]*\"preempted\""));
  EXPECT_THAT(steps, ContainsRegex("\"free [^]]*\"involved\""));
  EXPECT_THAT(steps, ContainsRegex("\"load [^]]*\"culprit\",\"freed at step"));
}

}  // namespace
