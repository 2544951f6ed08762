// Solver: decides one part, by a monitor or by the depth-first search. When that stalls, it takes
// turns with a local search, which can only accept, and a refuter, which can only reject.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "decide/checker.h"
#include "search/budget.h"
#include "search/search.h"

namespace linsift::checker {

class Solver {
 public:
  struct Options {
    bool monitors = false;
    bool wants_witness = false;
    // Gives up, with the budget not spent, after about this many steps without progress.
    std::uint64_t stall_limit = UINT64_MAX;
  };

  // The specification must outlive it, and be that of every part.
  explicit Solver(const Specification& specification)
      : machine_(specification.machine()), search_(*machine_) {}

  // Fills `decision`, with indices into the part's history. Returns false, with no verdict, if a
  // thread overlaps itself. Throws std::logic_error if a witness fails its second check.
  bool solve(const Part& part, const Options& options, Budget& budget, Decision& decision);

  // After the search has found a witness: the first state, and the one after each of its
  // operations.
  std::span<const State> states() const { return witness_checker_.states(); }
  Machine& machine() { return *machine_; }

 private:
  Search::Progress search(const Part& part, std::uint64_t stall_limit, Budget& budget,
                          Decision& decision);
  Search::Progress take_turns(const Part& part, std::uint64_t stall_limit, Budget& budget,
                              Decision& decision);
  Search::Progress run_search(Budget& budget, std::uint64_t stall_limit,
                              std::uint64_t most_steps = UINT64_MAX);

  std::unique_ptr<Machine> machine_;
  Search search_;
  std::vector<Move> mended_;               // The local search's witness, if it found one.
  std::optional<std::uint32_t> obstacle_;  // The position of the call that no order has got past,
  std::size_t passed_ = 0;                 // and how many came before it.
  ExtraOrder links_;
  WitnessChecker witness_checker_;
};

// "out of time: the search got past 3 of 10 keys".
std::string shortfall(const Budget& budget, std::size_t done, std::size_t all, const char* things);

// The budgets of `settings`, from now.
Budget budget_of(const Settings& settings);

}  // namespace linsift::checker
