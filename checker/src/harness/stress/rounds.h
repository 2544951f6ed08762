// The worker's side of real threads: runs scenarios round after round, and judges each round.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "results/findings.h"
#include "scenario/definition.h"
#include "scenario/notation.h"
#include "stress/board.h"
#include "workers/worker.h"

namespace linsift::checker::real {

struct Trial {
  Scenario scenario;
  std::uint64_t rounds = 0;
  std::uint64_t seed = 0;
};

struct Batch {
  std::vector<Trial> trials;
  // Go on after a history that is not linearizable, and count it. Any other failure ends a batch.
  bool counting = false;
};

struct Reply {
  std::optional<Failure> failure;  // The first.
  std::string error;               // The user's, as of a model that threw.
  std::string undecided;           // Why a round was.
  std::string broken;              // Why the worker could not do its job.
  std::map<std::string, std::uint64_t> outcomes;
  std::uint64_t suppressed_races = 0;  // Since the worker began.
  // These two are from the board.
  Tally tally;
  std::size_t trial = 0;  // The last that was begun.
};

// Answers each Batch from the parent with a Reply, for ever.
[[noreturn]] void serve_batches(const Definition& definition, const Board& board, Channel& parent);

}  // namespace linsift::checker::real
