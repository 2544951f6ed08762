// Tells ThreadSanitizer what atomic operations and fences synchronise with.
//
// Left to itself it ignores fences, and has a load acquire from every store to its address. Here
// each release leaves the thread's clock in a token of its own. A store carries the tokens of the
// release sequences that it belongs to, and an acquire takes those of the store that was read.
#pragma once

#include <cstdint>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "execution/access.h"
#include "races/race_detector.h"

namespace linsift::scheduler {

class ReleaseTokens {
 public:
  // Names a store: by its address while it is the newest there, or by its event number.
  using StoreKey = std::uintptr_t;
  static constexpr StoreKey kNoStore = 0;

  explicit ReleaseTokens(RaceDetector& detector) : detector_(detector) {}

  void reset();
  // Whether tokens have had to share a clock, which can hide a race but not invent one.
  bool overflowed() const;

  // Each must be called on `thread`.
  void load(int thread, StoreKey read, MemoryOrder order);
  // A read-modify-write continues the release sequences of the store that it `read`.
  void store(int thread, StoreKey key, StoreKey read, MemoryOrder order);
  void fence(int thread, MemoryOrder order);

  // Makes `alias` name the same store as `key`.
  void alias(StoreKey alias, StoreKey key);

 private:
  using Token = std::uint32_t;  // From 1. One thread's later token holds all of its earlier one.
  using ByThread = absl::InlinedVector<Token, 16>;

  struct Head {
    int thread;
    Token token;
  };
  struct Heads {
    std::uint32_t begin = 0;
    std::uint32_t end = 0;
  };
  struct ThreadTokens {
    Token fence = 0;  // Of its last release fence.
    ByThread acquired;
    ByThread read;  // What its next acquire fence takes.
  };

  ThreadTokens& of(int thread);
  Heads heads_of(StoreKey key) const;
  Token release(int thread);
  void acquire(int thread, int from, Token token);

  RaceDetector& detector_;
  std::vector<ThreadTokens> threads_;
  absl::flat_hash_map<StoreKey, Heads> stores_;
  std::vector<Head> heads_;
  Token last_ = 0;
};

}  // namespace linsift::scheduler
