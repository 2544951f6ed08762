// Small containers with a fault each, and their fixed twins.
#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "linsift/linsift.h"

namespace fixtures {

// Lets another thread in, on any machine, however loaded. A yield could cost a whole time slice.
inline void dawdle() { std::this_thread::sleep_for(std::chrono::microseconds(1)); }

// In the faulty one a pop is seen only by its own thread until the next push. So two threads pop
// the same item whether or not they meet.
class Stack {
 public:
  explicit Stack(bool faulty) : faulty_(faulty) {}

  void push(int value) {
    const std::lock_guard lock(mutex_);
    items_.resize(items_.size() - popped());
    items_.push_back(value);
    pops_.clear();
  }

  std::optional<int> pop() {
    dawdle();
    const std::lock_guard lock(mutex_);
    if (popped() == items_.size()) return std::nullopt;
    return items_[items_.size() - ++popped()];
  }

 private:
  std::size_t& popped() { return pops_[faulty_ ? std::this_thread::get_id() : std::thread::id()]; }

  bool faulty_;
  std::mutex mutex_;
  std::vector<int> items_;
  std::map<std::thread::id, std::size_t> pops_;  // Since the last push.
};

inline linsift::Test<Stack> stack_test(std::string_view name, bool faulty) {
  linsift::Test<Stack> test(name, [=] { return std::make_unique<Stack>(faulty); });
  test.model(linsift::models::stack());
  test.op("push", &Stack::push, linsift::gen::unique());
  test.op("pop", &Stack::pop);
  return test;
}

// A bounded queue whose operations wait. In the faulty one a consumer waits without looking first,
// and is never woken.
class Channel {
 public:
  Channel(std::size_t capacity, bool faulty) : capacity_(capacity), faulty_(faulty) {}

  void push(int value) {
    dawdle();
    std::unique_lock lock(mutex_);
    has_room_.wait(lock, [&] { return items_.size() < capacity_; });
    items_.push_back(value);
    if (!faulty_) has_item_.notify_one();
  }

  int pop() {
    std::unique_lock lock(mutex_);
    if (faulty_) has_item_.wait(lock);
    has_item_.wait(lock, [&] { return !items_.empty(); });
    const int value = items_.front();
    items_.pop_front();
    has_room_.notify_one();
    return value;
  }

 private:
  std::size_t capacity_;
  bool faulty_;
  std::mutex mutex_;
  std::condition_variable has_item_;
  std::condition_variable has_room_;
  std::deque<int> items_;
};

inline linsift::Test<Channel> channel_test(std::string_view name, bool faulty) {
  linsift::Test<Channel> test(name, [=] { return Channel(2, faulty); });
  test.model(linsift::models::queue(2));
  test.op("push", &Channel::push, linsift::gen::unique()).blocking();
  test.op("pop", &Channel::pop).blocking();
  return test;
}

}  // namespace fixtures
