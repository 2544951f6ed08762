// Board: what a worker on real threads keeps in shared memory, so that its parent still has the
// history so far after a crash or a hang.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "linsift/value.h"
#include "results/findings.h"
#include "scenario/judge.h"
#include "scenario/notation.h"
#include "workers/shared.h"

namespace linsift::checker::real {

// One action, on a cache line of its own.
struct alignas(64) Slot {
  void set_result(const Value& value);

  std::atomic<std::int64_t> call;
  std::atomic<std::int64_t> ret;  // Set once the result is.
  bool whole;                     // The result fitted.
  Value::Kind kind;
  std::int64_t number;
  std::array<char, 32> packed;  // A string or a list.
};

// What thread 0 is doing.
enum class Phase : std::uint8_t {
  kIdle,
  kFactory,
  kOperations,
  kInvariant,
  kDestructor,
  kModel,
  kAlone,  // Running the container as its own specification.
};

// Rounds that ran to their end, or failed.
struct Tally {
  Tally& operator+=(const Tally& other);

  std::uint64_t rounds = 0;
  std::uint64_t overlapped = 0;  // In which two operations did.
  std::uint64_t undecided = 0;
  std::uint64_t failures = 0;
};

// The first failure that ends the worker.
struct Fault {
  // False if another was first. Safe in a signal handler.
  bool record(FailureKind failure, int failing_thread, std::string_view text);

  std::atomic<bool> claimed;
  std::atomic<bool> recorded;
  FailureKind kind;
  int thread;
  std::size_t size;
  std::array<char, 4096> message;
};

struct BoardHead {
  struct alignas(64) Pulse {
    std::atomic<std::uint64_t> operations;
  };

  std::array<Pulse, kMaxThreads + 1> pulses;
  std::atomic<bool> stop;  // The parent's wish that the batch end after this round.
  std::atomic<std::size_t> trial;
  std::atomic<Phase> phase;
  std::atomic<std::uint64_t> rounds;  // For the progress line. The tally is read only afterwards.
  Tally tally;                        // Of this batch.
  Fault fault;
};

class Board {
 public:
  explicit Board(std::size_t actions) : slots_(actions) {}

  BoardHead* operator->() const { return &*head_; }
  Slot& slot(std::size_t number) const { return slots_[number]; }

  // A number that changes whenever an operation returns.
  std::uint64_t progress() const;

  // What the first `count` actions did. A result that did not fit is the string "...", and its
  // number is added to `lost`.
  std::vector<Observed> read(std::size_t count, std::vector<std::size_t>& lost) const;

 private:
  Shared<BoardHead> head_;
  Shared<Slot> slots_;
};

// Whether two operations of the parallel part overlapped.
bool any_overlap(const Scenario& scenario, std::span<const Observed> observed);

// Its stamps count from 1. The caller adds a message.
Evidence evidence_of(const Definition& definition, const Scenario& scenario,
                     std::vector<Observed> observed, bool asleep);

}  // namespace linsift::checker::real
