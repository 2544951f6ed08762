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

#include "campaign/task.h"
#include "linsift/value.h"
#include "results/findings.h"
#include "scenario/lifecycle.h"
#include "workers/shared.h"
#include "workers/worker.h"

namespace linsift::checker {

// One action, on a cache line of its own.
struct alignas(64) Slot {
  void set_result(const Value& value);
  Value result() const;  // The string "..." if it did not fit.

  std::atomic<std::int64_t> call;
  std::atomic<std::int64_t> ret;  // Set once the result is.
  bool whole;                     // The result fitted.
  Value::Kind kind;
  std::int64_t number;
  std::array<char, 32> json;  // A string or a list, ended by a zero.
};

// The first failure that ends the worker.
struct WorkerFault {
  // What it says, or else how the worker ended.
  std::string cause(const WorkerEvent& end) const {
    return recorded && size != 0 ? std::string(message.data(), size) : end.text;
  }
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

  std::array<Pulse, kMaxColumns + 1> pulses;
  std::atomic<Phase> phase;  // Of thread 0.
  WorkerFault fault;
};

class Board {
 public:
  explicit Board(std::size_t actions) : slots_(actions) {}

  BoardHead* operator->() const { return &*head_; }
  Slot& slot(std::size_t number) const { return slots_[number]; }

  // A number that changes whenever an operation returns.
  std::uint64_t progress() const;

  // The failure of a worker that crashed or hung in `scenario`.
  Failure post_mortem(const Task& task, const Scenario& scenario, const WorkerEvent& end) const;

 private:
  Shared<BoardHead> head_;
  Shared<Slot> slots_;
};

// Whether two operations of the parallel part overlapped.
bool any_overlap(const Scenario& scenario, std::span<const Observed> observed);

// Its stamps count from 1. The caller adds a message.
Evidence evidence_of(const Definition& definition, const Scenario& scenario,
                     std::vector<Observed> observed, bool asleep);

}  // namespace linsift::checker
