#include <sstream>

#include "libraries.h"

struct LibraryStack::Node {
  int value;
  Node* next;
};

void LibraryStack::push(int value) {
  auto* node = new Node{value, head_.load()};
  if (!exchanges_) return head_.store(node, std::memory_order_release);
  while (!head_.compare_exchange_weak(node->next, node)) {
  }
}

std::optional<int> LibraryStack::pop() {
  Node* node = head_.load();
  while (node != nullptr && !head_.compare_exchange_weak(node, node->next)) {
  }
  return node != nullptr ? std::optional(node->value) : std::nullopt;
}

std::unique_ptr<Signal> make_signal() {
  struct Flag final : Signal {
    void raise() override { raised.store(true, std::memory_order_release); }
    void wait() override {
      while (!raised.load(std::memory_order_acquire)) {
      }
    }
    std::atomic<bool> raised = false;
  };
  return std::make_unique<Flag>();
}

std::string log_line(const char* words) {
  static std::atomic<int> lines = 0;
  std::ostringstream line;
  line << lines.fetch_add(1, std::memory_order_relaxed) << ": " << words;
  return line.str();
}

void call_guarded(void (*work)(), std::atomic<bool>& done) {
  struct Guard {
    ~Guard() { flag.store(true, std::memory_order_release); }
    std::atomic<bool>& flag;
  } const guard{done};
  work();
}
