// Races that need a container to be at one of its own thresholds, each beside its fixed twin.
// expect explore grows_at_24 => fails
// expect explore grows_at_100 => fails matching "operations":10[2-6],
// expect explore grows_at_3000 => fails matching "operations":300[2-6],
// expect explore grows_at_100 --max-operations 100 --executions 20000 => passes matching and 100 operations
// expect explore grows_at_3000 --feedback off --executions 20000 => passes
// expect explore grows_at_100_fixed --executions 20000 => passes matching and 4,096 operations
// expect races grows_at_100 => fails
// expect explore wraps_at_512 => fails
// expect explore wraps_at_512_fixed --executions 20000 => passes
// expect explore rehashes_at_300 => fails
// expect explore rehashes_at_300_fixed --executions 20000 => passes
// expect explore costly_rehash => fails
// A checkpoint cannot hold a mapping, and must not be trusted with one.
// expect explore mapped => fails
// expect explore mapped_fixed --executions 20000 => passes lacking leaked-state
// label slow
#include <linsift/linsift.h>
#include <sys/mman.h>

#include <array>
#include <atomic>
#include <deque>
#include <mutex>
#include <optional>
#include <set>

namespace {

// It drops its lock while it grows.
class Growing {
 public:
  Growing(std::size_t capacity, bool fixed) : capacity_(capacity), fixed_(fixed) {}

  void push(int value) {
    std::unique_lock lock(mutex_);
    if (items_.size() == capacity_) {
      const std::deque<int> copy = items_;
      if (!fixed_) lock.unlock(), lock.lock();
      items_ = copy;
      capacity_ = SIZE_MAX;
    }
    items_.push_back(value);
  }
  std::optional<int> pop() {
    const std::lock_guard lock(mutex_);
    if (items_.empty()) return std::nullopt;
    const int value = items_.front();
    items_.pop_front();
    return value;
  }

 private:
  std::mutex mutex_;
  std::deque<int> items_;
  std::size_t capacity_;
  bool fixed_;
};

// Its operations count themselves in a page that the kernel holds, and that is gone with it.
class Mapped : public Growing {
 public:
  Mapped(std::size_t capacity, bool fixed) : Growing(capacity, fixed) {}
  ~Mapped() { munmap(page_, 4096); }

  void push(int value) {
    linsift::require(*static_cast<const char*>(page_) == 0, "the page is new");
    Growing::push(value);
  }

 private:
  void* page_ = mmap(nullptr, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
};

template <class Queue>
auto queue(const char* name, std::size_t capacity, bool fixed) {
  linsift::Test<Queue> test(name, [=] { return std::make_unique<Queue>(capacity, fixed); });
  test.model(linsift::models::queue());
  test.op("push", &Queue::push, linsift::gen::unique());
  test.op("pop", &Queue::pop);
  return test;
}

// A count in two words. No branch tells that the low one wraps: only the address of the tally does.
template <bool kFixed>
class Odometer {
 public:
  int add(int) {
    const std::lock_guard lock(mutex_);
    const int next = low_ + 1;
    ++tallies_[next % kBase];
    low_ = next % kBase;
    return high_.fetch_add(next / kBase) * kBase + next - 1;
  }
  int get() {
    std::unique_lock lock(mutex_, std::defer_lock);
    if (kFixed) lock.lock();
    const int high = high_;
    return high * kBase + low_;
  }

 private:
  static constexpr int kBase = 512;

  std::mutex mutex_;
  std::atomic<int> low_ = 0;
  std::atomic<int> high_ = 0;
  std::array<int, kBase> tallies_{};
};

template <class Counter>
auto counter(const char* name) {
  linsift::Test<Counter> test(name);
  test.model(linsift::models::counter());
  test.op("add", &Counter::add, linsift::gen::range(1, 1)).role("writer");
  test.op("get", &Counter::get);
  return test;
}

// A reader can pair the old table with the new version.
class Rehashing {
 public:
  Rehashing(std::size_t room, int effort, bool fixed)
      : room_(room), effort_(effort), fixed_(fixed) {}

  bool contains(int key) {
    for (;;) {
      const int early = fixed_ ? version_.load() : 0;
      const int side = side_;
      const int version = fixed_ ? early : version_.load();
      const std::lock_guard lock(mutex_);
      if (version == version_) return tables_[side].contains(key);
    }
  }
  bool insert(int key) {
    std::unique_lock lock(mutex_);
    if (side_ == 0 && tables_[0].size() == room_ && !tables_[0].contains(key)) {
      lock.unlock();
      for (int i = 0; i < effort_; ++i) ++probes_;
      lock.lock();
      if (side_ == 0) tables_[1].swap(tables_[0]), side_ = 1, ++version_;
    }
    return tables_[side_].insert(key).second;
  }

 private:
  const std::size_t room_;
  const int effort_;
  const bool fixed_;
  std::mutex mutex_;
  std::atomic<int> side_ = 0;
  std::atomic<int> version_ = 0;
  std::atomic<int> probes_ = 0;
  std::array<std::set<int>, 2> tables_;
};

// Keys drawn at random would seldom be distinct for long enough.
auto set(const char* name, int room, int effort, bool fixed) {
  linsift::Test<Rehashing> test(name,
                                [=] { return std::make_unique<Rehashing>(room, effort, fixed); });
  test.model(linsift::models::set());
  const auto key = linsift::gen::range(0, room + room / 4 + 8);
  test.op("insert", &Rehashing::insert, key);
  test.op("contains", &Rehashing::contains, key);
  return test;
}

}  // namespace

int main(int argc, char** argv) {
  return linsift::run_main(
      argc, argv, queue<Growing>("grows_at_24", 24, false),
      queue<Growing>("grows_at_100", 100, false), queue<Growing>("grows_at_100_fixed", 100, true),
      queue<Growing>("grows_at_3000", 3000, false), queue<Mapped>("mapped", 100, false),
      queue<Mapped>("mapped_fixed", 100, true), counter<Odometer<false>>("wraps_at_512"),
      counter<Odometer<true>>("wraps_at_512_fixed"), set("rehashes_at_300", 300, 0, false),
      set("rehashes_at_300_fixed", 300, 0, true), set("costly_rehash", 4, 30000, false));
}
