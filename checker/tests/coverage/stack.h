// A stack with lines that only some scenarios reach. check.py finds them by their comments.
#pragma once

#include <array>
#include <atomic>

class Stack {
 public:
  void push(int value) {
    const int node = ++used_;
    values_[node] = value;
    int top = top_.load();
    next_[node] = top;
    while (!top_.compare_exchange_strong(top, node)) {  // contended
      next_[node] = top;                                // retry
    }
    int never = -1;
    if (used_.compare_exchange_strong(never, 0)) {  // always fails
      overflow();                                   // <unreached> & "quoted"
    }
    int zero = 0;
    flags_[node].compare_exchange_strong(zero, 1);  // uncontended
  }

  int pop() {
    int top = top_.load();
    while (top != 0 && !top_.compare_exchange_strong(top, next_[top])) {
      ++retries_;
    }
    if (top == 0) {
      return -1;  // empty
    }
    for (int i = 0; i < 3; ++i) {
      ++polishes_;  // thrice
    }
    return values_[top];
  }

  int peek() {
    const int top = top_.load();  // only in peek
    return values_[top];
  }

 private:
  void overflow() {
    top_ = 0;  // never called
  }

  std::atomic<int> top_ = 0;
  std::atomic<int> used_ = 0;
  std::atomic<int> retries_ = 0;
  std::atomic<int> polishes_ = 0;
  std::array<int, 65> values_{};
  std::array<int, 65> next_{};
  std::array<std::atomic<int>, 65> flags_{};
};
