// Counter: a number that only grows, and that threads wait on. A waiter spins, then yields, then
// sleeps.
//
// It is made of nothing that ThreadSanitizer intercepts, so it orders nothing in that tool's eyes.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>

namespace linsift::scheduler {

class alignas(64) Counter {
 public:
  // Adds one, and wakes the sleepers if that makes it `goal`.
  void advance(std::uint32_t goal);

  // Until it has reached `goal`, modulo 2^32. `spin` is how long it is worth keeping the core:
  // next to nothing if a thread that is waited for may need it.
  void await(std::uint32_t goal, std::chrono::nanoseconds spin);

 private:
  std::atomic<std::uint32_t> value_ = 0;
  std::atomic<std::uint32_t> sleepers_ = 0;
};

}  // namespace linsift::scheduler
