// Stamper: the call and return times of one real thread's operations.
//
// Each interval holds the whole of its operation, so no order is invented. Nothing is shared
// between threads but the clock, so no race is hidden from ThreadSanitizer.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>

namespace linsift::scheduler {

class Stamper {
 public:
  // The fence waits for the store, and so for the clock: the operation cannot start ahead of it.
  void call(std::atomic<std::int64_t>& stamp) {
    stamp.store(next(), std::memory_order_relaxed);
    std::atomic_thread_fence(std::memory_order_seq_cst);
  }

  // Without the fence, the operation's last store could still be buffered when the clock is read.
  std::int64_t ret() {
    std::atomic_thread_fence(std::memory_order_seq_cst);
    return next();
  }

 private:
  // Stamps strictly increase by waiting for the clock. Adding one could put a call too late.
  std::int64_t next() {
    const std::int64_t last = last_;
    while (last_ <= last) last_ = std::chrono::steady_clock::now().time_since_epoch().count();
    return last_;
  }

  std::int64_t last_ = 0;
};

}  // namespace linsift::scheduler
