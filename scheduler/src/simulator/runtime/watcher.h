// Watcher: counts the blocks that run, and tells each execution which features were new.
//
// New means since the counts were last taken. So an execution that does nothing new costs a look-up
// for each block and switching access, and nothing at its end.
#pragma once

#include <array>
#include <cstdint>

#include "execution/engine.h"
#include "runtime/feature_table.h"
#include "runtime/thread.h"

namespace linsift::scheduler {

class Watcher {
 public:
  void reset(Watch watch);
  bool is_on() const { return watch_ != Watch::kNothing; }
  bool profiles() const { return watch_ == Watch::kProfile; }
  Hits take_hits();

  // Code overlaps while two threads are busy. A thread is busy in an operation, and from when it
  // starts or spawns another, except while it waits to join one. Answers what it was.
  bool set_busy(Thread& thread, bool busy) {
    busy_threads_ += (busy ? 1 : 0) - (thread.busy ? 1 : 0);
    overlap_ = busy_threads_ > 1 ? kOverlap : 0;
    return std::exchange(thread.busy, busy);
  }
  void end_operation(int operation);

  // `self` has entered the block. If this answers false, call add_block, unsimulated.
  [[gnu::always_inline]] bool try_block(Thread& self, std::uintptr_t block) {
    Edge* const edge = edges_.find_quickly(edge_key(self, block));
    if (edge == nullptr) return false;
    ++edge->times;
    self.last_block = block;
    return true;
  }
  void add_block(Thread& self, std::uintptr_t block);

  // `access` has the kind that it turned out to have. `doubtful` is as in sim::Outcome.
  void see(const Thread& self, const Access& access, bool doubtful);
  // For a profile, which has the plain accesses too.
  void see_address(const Thread& self, const Access& access);

 private:
  struct Edge {
    std::uintptr_t block = 0;
    std::uint64_t times = 0;
  };
  // A site, and that of another thread's write which it followed.
  struct Pair {
    std::uint64_t execution = 0;  // The last that had it,
    std::uint32_t times = 0;      // and how often.
    std::uint32_t most = 0;
  };
  struct LastWrite {
    std::uintptr_t address = 0;
    std::uint64_t place = 0;
    std::uint64_t execution = 0;
    int thread = 0;
  };

  static constexpr std::uint64_t kOverlap = std::uint64_t{1} << 63;

  // Code is far smaller than 2 GiB, so the low bits of two blocks tell edges apart.
  std::uint64_t edge_key(const Thread& self, std::uintptr_t block) const {
    return ((self.last_block & 0x7fffffff) << 32 | (block & 0xffffffff)) | overlap_;
  }
  void see_pair(std::uint64_t key);
  void see_exchange(const Thread& self, bool succeeded);

  Watch watch_ = Watch::kNothing;
  int busy_threads_ = 0;
  std::uint64_t overlap_ = 0;
  std::uint64_t execution_ = 0;
  FeatureTable<Edge> edges_;
  FeatureTable<Pair> pairs_;
  FeatureTable<ExchangeHits> exchanges_;
  std::array<LastWrite, 1024> writes_{};  // By the hash of the address. It may forget.

  // For a profile: by site, its last address; and the features of the running operation.
  FeatureTable<std::uintptr_t> addresses_;
  FeatureTable<std::uint32_t> of_operation_;
};

// Notes a block that runs outside any simulation, as those of main() and of a model do.
void note_outside(std::uintptr_t block);
// Whether this process or a fork of it has done so. Only the executable's blocks are noted.
bool ran_outside(std::uintptr_t block);

}  // namespace linsift::scheduler
