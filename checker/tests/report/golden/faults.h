// One small fault of each kind. The golden reports quote these lines by number.
#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <stdexcept>

class Counter {
 public:
  int add(int n) {
    const int old = count_.load(std::memory_order_acquire);
    count_.store(old + n, std::memory_order_release);
    return old;
  }

 private:
  std::atomic<int> count_{0};
};

// It frees a node that another thread may still be using.
class Stack {
 public:
  void push(int value) {
    auto* node = new Node{value, nullptr};
    node->next.store(head_.exchange(node));
  }

  std::optional<int> pop() {
    Node* node = head_.load();
    while (node != nullptr && !head_.compare_exchange_strong(node, node->next.load())) continue;
    if (node == nullptr) return std::nullopt;
    const int value = node->value;
    delete node;
    return value;
  }

 private:
  struct Node {
    int value;
    std::atomic<Node*> next;
  };
  std::atomic<Node*> head_{nullptr};
};

// A pop gives up on a slot that is claimed but not yet filled, though a later one is full.
class Ring {
 public:
  void push(int value) { slots_[tail_.fetch_add(1)].value.store(value); }

  std::optional<int> pop() {
    const int value = slots_[head_.load()].value.exchange(0);
    if (value == 0) return std::nullopt;
    head_.fetch_add(1);
    return value;
  }

 private:
  struct Slot {
    std::atomic<int> value{0};
  };
  std::atomic<int> head_{0};
  std::atomic<int> tail_{0};
  Slot slots_[256];
};

class Accounts {
 public:
  void pay() {
    const std::lock_guard first(checking_);
    const std::lock_guard second(savings_);
  }

  void save() {
    const std::lock_guard first(savings_);
    const std::lock_guard second(checking_);
  }

 private:
  std::mutex checking_;
  std::mutex savings_;
};

// A push wakes nobody.
class Mailbox {
 public:
  void push(int value) {
    const std::lock_guard lock(mutex_);
    letter_ = value;
  }

  std::optional<int> pop() {
    std::unique_lock lock(mutex_);
    while (letter_ == 0) arrived_.wait(lock);
    return letter_;
  }

 private:
  std::mutex mutex_;
  std::condition_variable arrived_;
  int letter_ = 0;
};

class Turnstile {
 public:
  void enter() {
    while (busy_.exchange(true)) continue;
  }

  void pass() {
    enter();
    busy_.store(false);
  }

 private:
  std::atomic<bool> busy_{false};
};

class Cell {
 public:
  Cell() : owned_(new int(0)) {}

  void clear() { target_.store(nullptr); }

  int follow() {
    if (target_.load() == nullptr) return 0;
    return target_.load()->load();
  }

  void visit() {
    if (visitors_.fetch_add(1) != 0) throw std::runtime_error("two at once");
    visitors_.fetch_sub(1);
  }

  void scribble() { scribbles_ = 1; }

  void drop() {
    if (dropped_.load()) return;
    dropped_.store(true);
    delete owned_;
  }

  bool is_intact() const { return target_.load() != nullptr; }

 private:
  std::atomic<int> visitors_{0};
  std::atomic<std::atomic<int>*> target_{&visitors_};
  std::atomic<bool> dropped_{false};
  int* owned_;
  int scribbles_ = 0;
};
