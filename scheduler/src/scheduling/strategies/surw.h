// SURW, the selectively uniform random walk (Zhao, Wolff, Mathur and Roychoudhury).
//
// Each execution picks one location, and samples the interleavings of the accesses to it evenly:
// the next thread to touch it is drawn in proportion to the accesses that each has left, and the
// others wait when they come to it. Between those accesses the walk is random.
//
// The paper counts accesses in a profiling run. Here they are the most that earlier executions
// showed, and some executions take every access as selected (the paper's URW).
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "strategies/thread_set.h"

namespace linsift::scheduler {

class Surw {
 public:
  static constexpr bool kPreemptsOften = true;

  void start(Random& random, std::uint32_t /*picks*/) {
    for (const int thread : counted_) {
      for (std::size_t slot = 0; slot < kSlots; ++slot) {
        most_[thread][slot] = std::max(most_[thread][slot], done_[thread][slot]);
      }
      done_[thread] = {};
    }
    counted_ = 0;
    // A location is drawn as often as it was accessed.
    const std::size_t logged = std::min(logged_, log_.size());
    const bool all = logged == 0 || random.below(4) == 0;
    address_ = all ? 0 : log_[random.below(logged)];
    selected_ = all ? kAll : slot_of(address_);
    logged_ = 0;
    intended_ = 0;
  }

  int pick(const ThreadChoice& choice, ThreadSet allowed, Random& random) {
    if (choice.yielding) allowed.remove(choice.current);
    if ((intended_ & allowed) == 0) intended_ = only(draw_intended(allowed, random));
    ThreadSet free = intended_;
    if (selected_ != kAll) {
      for (const int thread : allowed) {
        if (location(choice.pending[thread]) != address_) free.add(thread);
      }
    }
    const int thread = free == intended_ ? lowest(free) : any_of(free, random);
    const std::uintptr_t address = location(choice.pending[thread]);
    if (selected_ == kAll || address == address_) intended_ = 0;
    count(thread, address);
    return thread;
  }

 private:
  using Counts = std::array<std::uint16_t, 32>;
  static constexpr std::size_t kSlots = Counts().size();
  static constexpr std::size_t kAll = 0;  // The slot that counts every access.

  // All that is not memory, the starts of operations above all, counts as one location.
  static std::uintptr_t location(const Access& access) {
    return touches_memory(access.kind) ? access.address : 0;
  }

  // Locations that share a slot only blur each other's counts. Slots go by the offset in a page,
  // which address randomisation leaves alone, so that a seed means the same in every process.
  static std::size_t slot_of(std::uintptr_t address) {
    return 1 + address % 4096 / sizeof(int) % (kSlots - 1);
  }

  void count(int thread, std::uintptr_t address) {
    counted_.add(thread);
    ++done_[thread][kAll];
    ++done_[thread][slot_of(address)];
    log_[logged_++ % log_.size()] = address;
  }

  // At least 1: the counts are estimates, and no thread may be shut out.
  std::uint32_t left(int thread) const {
    return std::max(1, most_[thread][selected_] - done_[thread][selected_]);
  }

  int draw_intended(const ThreadSet& allowed, Random& random) const {
    std::uint32_t total = 0;
    for (const int thread : allowed) total += left(thread);
    std::uint64_t draw = random.below(total);
    auto thread = allowed.begin();
    for (; draw >= left(*thread); ++thread) draw -= left(*thread);
    return *thread;
  }

  std::size_t selected_ = kAll;
  std::uintptr_t address_ = 0;
  ThreadSet intended_ = 0;  // The thread that makes the next selected access, once drawn.
  ThreadSet counted_ = 0;
  std::size_t logged_ = 0;
  std::array<std::uintptr_t, 256> log_{};
  std::array<Counts, kMaxThreads> done_{};
  std::array<Counts, kMaxThreads> most_{};
};

}  // namespace linsift::scheduler
