#include "workers/interrupt.h"

#include <atomic>
#include <chrono>

#include "workers/shared.h"

namespace linsift::checker {
namespace {

// Made by the first scope, so before any worker, and never unmapped.
std::atomic<int>* caught = nullptr;

std::atomic<std::chrono::steady_clock::time_point> first_came;

// One that follows at once is the same one, sent to the process and to its group.
void on_signal(int signal) {
  const auto now = std::chrono::steady_clock::now();
  if (caught->exchange(signal) == 0) {
    first_came = now;
  } else if (now - first_came.load() > std::chrono::seconds(1)) {
    ::signal(signal, SIG_DFL);
    raise(signal);
  }
}

void install(int signal, struct sigaction& old) {
  struct sigaction action = {};
  action.sa_handler = on_signal;
  action.sa_flags = SA_RESTART;
  sigaction(signal, &action, &old);
}

}  // namespace

bool interrupted() { return caught != nullptr && caught->load(std::memory_order_relaxed) != 0; }

InterruptScope::InterruptScope() {
  static const auto* const memory = new Shared<std::atomic<int>>();
  caught = &**memory;
  caught->store(0);
  install(SIGINT, old_interrupt_);
  install(SIGTERM, old_terminate_);
}

InterruptScope::~InterruptScope() {
  sigaction(SIGINT, &old_interrupt_, nullptr);
  sigaction(SIGTERM, &old_terminate_, nullptr);
}

int InterruptScope::signal() const { return caught->load(); }

}  // namespace linsift::checker
