// RaceDetector: tells ThreadSanitizer of accesses and synchronisation, and keeps it from
// forgetting.
//
// ThreadSanitizer remembers four accesses for each word, so it can miss a race in the one execution
// that has it. Where that matters, vector clocks of our own remember them all, and name suspects.
// They know nothing of annotations and suppressions, so they decide nothing: the execution is run
// again, and ThreadSanitizer is told of the suspects alone.
#pragma once

#include <cstdint>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/container/inlined_vector.h"
#include "execution/access.h"

namespace linsift::scheduler {

class RaceDetector {
 public:
  enum class Pass : std::uint8_t { kSanitizerAlone, kFindSuspects, kTrySuspects };

  void reset(Pass pass);
  bool has_suspects() const { return !suspects_.empty(); }

  // Each must be called on `thread`.
  void acquire(int thread, std::uintptr_t key);
  void release(int thread, std::uintptr_t key);
  // An atomic access synchronises with nothing here. `site` is the return address into its code.
  void access(int thread, const Access& access, std::uintptr_t site);

 private:
  using VectorClock = absl::InlinedVector<std::uint32_t, 16>;  // Zeros at the end are left off.

  // A thread's latest access of one kind to some bytes of a word.
  struct Cell {
    std::uint64_t number;
    std::uint32_t tick;
    std::uint32_t next;  // In the same word; 0 ends the list.
    int thread;
    std::uint8_t bytes;
    bool writes;
    bool atomic;
  };

  static void join(VectorClock& clock, const VectorClock& other);
  VectorClock& clock_of(int thread);
  std::uint32_t known_to(int thread, int other);
  void compare(std::uintptr_t word, Cell cell);

  Pass pass_ = Pass::kSanitizerAlone;
  std::uint64_t accesses_ = 0;
  absl::flat_hash_set<std::uint64_t> suspects_;  // By number.
  std::vector<VectorClock> clocks_;
  absl::flat_hash_map<std::uintptr_t, VectorClock> released_;
  absl::flat_hash_map<std::uintptr_t, std::uint32_t> words_;
  std::vector<Cell> cells_;
};

}  // namespace linsift::scheduler
