// What the tests' prebuilt libraries offer.
#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <string>

// In the shared one.

// Its push loads the head and then stores it, or else uses a compare-exchange.
class LibraryStack {
 public:
  explicit LibraryStack(bool exchanges) : exchanges_(exchanges) {}
  void push(int value);
  std::optional<int> pop();

 private:
  struct Node;
  bool exchanges_;
  std::atomic<Node*> head_ = nullptr;
};

// A release store and an acquire load, reached only by virtual calls.
class Signal {
 public:
  virtual ~Signal() = default;
  virtual void raise() = 0;
  virtual void wait() = 0;
};
std::unique_ptr<Signal> make_signal();

// Formats the words, and counts the call.
std::string log_line(const char* words);

// Calls `work`, and sets `done` in a destructor if it throws.
void call_guarded(void (*work)(), std::atomic<bool>& done);

// In the static one: leaves, with no locked instruction.

int next_number(int& counter);
void publish(std::atomic<bool>& flag);
bool is_published(const std::atomic<bool>& flag);
