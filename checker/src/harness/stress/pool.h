// Pool: the parent's side of real threads. It hands batches to workers, and turns the crash or the
// hang of one into a reply like any other.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "scenario/definition.h"
#include "stress/board.h"
#include "stress/rounds.h"
#include "workers/progress.h"
#include "workers/worker.h"

namespace linsift::checker::real {

using Deadline = std::optional<std::chrono::steady_clock::time_point>;

inline bool is_hang(FailureKind kind) {
  return kind == FailureKind::kDeadlock || kind == FailureKind::kLivelock;
}

class Pool {
 public:
  struct Settings {
    int jobs = 1;
    std::chrono::nanoseconds hang_timeout{};
    std::size_t actions = kMaxActions;  // The most that a scenario will have.
    bool quiet = false;
    Deadline deadline = {};  // From then on, each batch ends with its current round.
    std::string_view activity = {};
    std::uint64_t total = 0;  // Of rounds, for the progress line.
  };

  Pool(const Definition& definition, const Settings& settings, Progress& progress);

  bool has_room() const;
  bool busy() const;
  // Whether the deadline has passed, or the user has interrupted.
  bool spent() const;
  std::uint64_t rounds() const { return rounds_; }  // Of the batches that have been answered.

  // There must be room. A worker that has seen a failure is never used again.
  void submit(Batch batch);
  // Waits for a batch to end; there must be one. An interrupt ends it at once.
  Reply next();
  Reply run(Batch batch);

 private:
  struct Job {
    std::optional<Board> board;
    std::optional<Batch> batch;
    std::string refusal;  // Why its worker did not start.
  };

  Reply finish(std::size_t job, Reply reply);
  Reply autopsy(const Job& job, const WorkerEvent& end) const;
  void tick();

  const Definition& definition_;
  Settings settings_;
  Progress& progress_;
  std::vector<Job> jobs_;
  std::vector<std::unique_ptr<Worker>> workers_;
  std::uint64_t rounds_ = 0;
};

}  // namespace linsift::checker::real
