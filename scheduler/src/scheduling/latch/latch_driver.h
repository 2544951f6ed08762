// LatchDriver: persistent, pinned threads that are released together, round after round.
//
// ThreadSanitizer is told of two orders and no other: what the caller did before a round comes
// before all of the round, and all of it comes before what the caller does next.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <memory>
#include <vector>

#include "latch/counter.h"
#include "linsift/random.h"

namespace linsift::scheduler {

// What the threads do in one round, each as a column from 1. No exception may escape.
class RoundWork {
 public:
  virtual void arrive(int column) = 0;               // Before the latch.
  virtual void run(int column, Random& random) = 0;  // After it.

 protected:
  ~RoundWork() = default;
};

// Spins for a time from nothing to a microsecond or two, log-uniformly, since nobody knows how far
// apart two operations must start for their windows to meet.
void jitter(Random& random);

// The cores that this process may use.
std::vector<int> allowed_cores();

class LatchDriver {
 public:
  LatchDriver();
  LatchDriver(const LatchDriver&) = delete;
  LatchDriver& operator=(const LatchDriver&) = delete;
  ~LatchDriver();

  // Starts threads until there are so many. Throws std::system_error if it cannot.
  void reserve(int columns);

  // Returns when all `columns`, which must be reserved, have run.
  void round(int columns, std::uint64_t seed, RoundWork& work);

 private:
  struct Member;
  void serve(Member& member, int index);

  std::vector<int> cores_;  // Starting after the caller's.
  std::vector<std::unique_ptr<Member>> members_;
  alignas(64) std::atomic<std::chrono::steady_clock::time_point> start_;
  Counter arrived_;
  Counter finished_;

  // Of the current round. With no work, the threads end.
  RoundWork* work_ = nullptr;
  int columns_ = 0;
  std::uint64_t seed_ = 0;
  std::uint32_t goal_ = 0;
  char start_edge_ = 0;
  char end_edge_ = 0;
};

}  // namespace linsift::scheduler
