// Collects what a script can do, by the search under test, by brute force and by sampling.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "exhaustive/exhaustive.h"
#include "exhaustive/programs.h"

namespace linsift::scheduler {

struct Behaviours {
  std::map<std::string, std::uint64_t> counts;  // By outcome.
  std::set<std::string> outcomes;
  // The same, but of a failure only its own thread: finer switches let the others get further.
  std::set<std::string> ends;
  std::set<std::string> histories;  // An outcome, with an order of calls and returns.
  Coverage coverage;
  bool had_loop = false;
};

// Every choice at every point, sharing no code with the search under test. It gives up, as not
// complete, after `most` executions.
Behaviours brute_force(const Script& script, const Settings& settings,
                       std::optional<int> preemptions, std::uint64_t most);
// Some executions, by each sampling strategy in turn.
Behaviours sample(const Script& script, const Settings& settings, std::optional<int> preemptions,
                  int executions);
Behaviours explore(const Script& script, const ExhaustiveOptions& options,
                   std::uint64_t most = 1'000'000);

}  // namespace linsift::scheduler
