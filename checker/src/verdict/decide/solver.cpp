// Runs a monitor, or else the searches and the refuter in turns of growing length.
#include "decide/solver.h"

#include <algorithm>
#include <deque>
#include <optional>
#include <stdexcept>

#include "absl/strings/str_cat.h"
#include "decide/monitoring.h"
#include "decide/refuter.h"
#include "decide/slice.h"
#include "models/built_in.h"
#include "sequence/counting.h"
#include "sequence/local_search.h"

namespace linsift::checker {
namespace {

using Progress = Search::Progress;

// A part this short is first searched with no preparation, for this many steps without progress.
constexpr std::size_t kShort = 24;
constexpr std::uint64_t kShortStallLimit = 512;
constexpr std::uint64_t kFirstStallLimit = 4096;
// For each operation, in a search that is going well.
constexpr std::uint64_t kEasySteps = 8;
// In a part this long, the local search gets this many times the usual steps and the depth-first
// one as many times fewer: it would seldom finish, and takes far more memory for a step.
constexpr std::size_t kLongPart = 500;
constexpr std::uint64_t kLocalShare = 16;

bool is_collection(const Part& part) {
  return !operations_of(part.specification.identity().family).empty();
}

bool monitor_part(const Part& part, bool wants_witness, Budget budget, Decision& decision) {
  if (part.size() < kFewestToMonitor || !has_monitor(part.specification)) return false;
  if (part.keys == 0 && part.size() == part.history.operations.size()) {
    return monitor(part.specification, part.init, part.history, wants_witness, budget, decision);
  }
  if (part.size() > budget.max_memory / Slice::kBytesPerOperation) return false;
  budget.max_memory -= part.size() * Slice::kBytesPerOperation;
  const Slice slice(part);
  if (!monitor(part.specification, part.init, slice.history(), wants_witness, budget, decision))
    return false;
  for (std::uint32_t& index : decision.witness) index = part.members[index];
  for (std::uint32_t& index : decision.suspects) index = part.members[index];
  if (decision.verdict == Verdict::kNotLinearizable && decision.suspects.empty()) {
    decision.suspects.push_back(part.members.back());
  }
  return true;
}

}  // namespace

std::string shortfall(const Budget& budget, std::size_t done, std::size_t all, const char* things) {
  const char* lacking = budget.spent == Budget::Limit::kTime     ? "time"
                        : budget.spent == Budget::Limit::kMemory ? "memory"
                                                                 : "steps";
  return absl::StrCat("out of ", lacking, ": the search got past ", done, " of ", all, " ", things);
}

Budget budget_of(const Settings& settings) {
  Budget budget;
  constexpr std::chrono::nanoseconds kCentury = std::chrono::years(100);
  if (settings.time) budget.deadline = Budget::Clock::now() + std::min(*settings.time, kCentury);
  budget.max_memory = settings.max_memory.value_or(SIZE_MAX);
  budget.max_steps = settings.max_steps.value_or(UINT64_MAX);
  return budget;
}

bool Solver::solve(const Part& part, const Options& options, Budget& budget, Decision& decision) {
  decision.verdict = Verdict::kUnknown;
  decision.witness.clear();
  decision.suspects.clear();
  decision.reason.clear();
  if (options.monitors && monitor_part(part, options.wants_witness, budget, decision)) return true;
  if (part.size() > kShort && !budget.allows(part.size() * Search::kBytesPerOperation)) {
    decision.reason = shortfall(budget, 0, part.size(), "operations");
    return true;
  }
  if (!links_.find(part)) return false;

  const Progress progress = search(part, options.stall_limit, budget, decision);
  if (progress == Progress::kLegal) {
    const std::span<const Move> moves = mended_.empty() ? search_.moves() : mended_;
    if (!witness_checker_.confirms(part, links_.edges(), *machine_, moves)) {
      throw std::logic_error("a witness failed its second check: is the model deterministic?");
    }
    decision.verdict = Verdict::kLinearizable;
    if (!options.wants_witness) return true;
    for (const Move& move : moves) decision.witness.push_back(part.members[move.position]);
  } else if (progress == Progress::kIllegal) {
    decision.verdict = Verdict::kNotLinearizable;
    if (decision.suspects.empty() && obstacle_)
      decision.suspects.push_back(part.members[*obstacle_]);
  } else {
    decision.reason = shortfall(budget, passed_, part.size(),
                                part.keys > 0 ? "operations on one key" : "operations");
    if (obstacle_ && part[*obstacle_].line != 0) {
      absl::StrAppend(&decision.reason, ", up to line ", part[*obstacle_].line);
    }
  }
  return true;
}

Progress Solver::run_search(Budget& budget, std::uint64_t stall_limit, std::uint64_t most_steps) {
  const Progress progress = search_.run(budget, stall_limit, most_steps);
  if (progress == Progress::kIllegal || search_.returns_passed() >= passed_) {
    obstacle_ = search_.obstacle();
    passed_ = search_.returns_passed();
  }
  return progress;
}

Progress Solver::search(const Part& part, std::uint64_t stall_limit, Budget& budget,
                        Decision& decision) {
  mended_.clear();
  passed_ = 0;
  if (part.size() <= kShort) {
    search_.begin(part, links_.edges(), false);
    const Progress progress = run_search(budget, kShortStallLimit);
    if (progress != Progress::kStalled) return progress;
    passed_ = 0;
  }
  search_.begin(part, links_.edges(), true);
  // What comes next takes a pass over the part to set up, so the search first gets about as long.
  const std::uint64_t steps = kFirstStallLimit + part.size();
  const Progress progress =
      is_collection(part)
          ? run_search(budget, kFirstStallLimit + part.size() / 8, kEasySteps * steps)
          : run_search(budget, steps);
  if (progress != Progress::kStalled) return progress;

  const std::size_t whole = budget.max_memory;
  const Progress outcome = take_turns(part, stall_limit, budget, decision);
  budget.max_memory = whole;
  return outcome;
}

Progress Solver::take_turns(const Part& part, std::uint64_t stall_limit, Budget& budget,
                            Decision& decision) {
  // Each of the others joins in if there is memory for it.
  const auto reserve = [&](std::size_t bytes_per_operation) {
    const std::size_t bytes = bytes_per_operation * part.size();
    if (search_.bytes() + bytes >= budget.max_memory) return false;
    budget.max_memory -= bytes;
    return true;
  };
  std::optional<Actions> actions;
  if (is_collection(part) && reserve(Actions::kBytesPerCall)) {
    actions = Actions::of(part, *machine_, search_.calls(), search_.intervals());
  }
  if (const auto fault = actions ? first_miscounted(*actions) : std::nullopt) {
    obstacle_ = fault;
    return Progress::kIllegal;
  }
  // Most pending calls took effect if a recorder was cut off, and most did not if requests timed
  // out.
  std::vector<LocalSearch::Pending> guesses;
  if (actions && actions->layout != Layout::kOther) {
    guesses.push_back(LocalSearch::Pending::kHadNoEffect);
    const auto is_open = [](const Action& each) {
      return each.alternative && !each.interval.required;
    };
    if (std::ranges::any_of(actions->all, is_open))
      guesses.push_back(LocalSearch::Pending::kTookEffect);
  }
  std::deque<LocalSearch> locals;
  const std::uint64_t share_of_local =
      !guesses.empty() && part.size() >= kLongPart ? kLocalShare : 1;
  std::optional<Refuter> refuter;

  for (std::uint64_t steps = kFirstStallLimit + part.size();; steps *= 4) {
    for (std::size_t i = 0; i < guesses.size(); ++i) {
      if (i == locals.size() && reserve(Arrangement::kBytesPerCall))
        locals.emplace_back(*actions, links_.edges(), guesses[i]);
      if (i == locals.size()) break;
      LocalSearch& local = locals[i];
      // The one that is behind is the less likely to be right.
      if (local.run(budget, share_of_local * steps / (local.record() < passed_ ? 2 : 1))) {
        mended_ = local.witness();
        return Progress::kLegal;
      }
      if (local.record() <= passed_) continue;
      obstacle_ = local.obstacle();
      passed_ = local.record();
    }
    if (!budget.allows(0)) return Progress::kOutOfBudget;
    if (!refuter && reserve(Refuter::kBytesPerOperation)) {
      refuter.emplace(part, links_.edges(), actions ? &*actions : nullptr);
    }
    if (refuter && obstacle_) {
      Budget share = budget;
      share.max_memory = (budget.max_memory - std::min(budget.max_memory, search_.bytes())) / 2;
      std::optional<std::vector<std::uint32_t>> faults =
          refuter->refute(*obstacle_, steps / 2, share);
      budget.steps = share.steps;
      if (faults) {
        decision.suspects = std::move(*faults);
        return Progress::kIllegal;
      }
    }
    if (steps >= stall_limit) return Progress::kStalled;
    const std::uint64_t most_steps = share_of_local > 1 ? steps / kLocalShare : UINT64_MAX;
    const Progress progress = run_search(budget, 4 * steps, most_steps);
    if (progress != Progress::kStalled) return progress;
  }
}

}  // namespace linsift::checker
