// Runs a monitor, the search and the excerpts in turn.
#include "decide/solver.h"

#include <algorithm>
#include <optional>
#include <stdexcept>

#include "absl/strings/str_cat.h"
#include "decide/cuts.h"
#include "decide/monitoring.h"
#include "decide/slice.h"
#include "models/built_in.h"

namespace linsift::checker {
namespace {

using Progress = Search::Progress;

// A part this short is first searched with no preparation, for this many steps without progress.
constexpr std::size_t kShort = 24;
constexpr std::uint64_t kShortStallLimit = 512;
constexpr std::uint64_t kFirstStallLimit = 4096;
// What a slice, its cuts and a filtered copy take for each operation.
constexpr std::size_t kBytesToCut = 300;

// Searches ever wider excerpts around an obstacle.
class Refuter {
 public:
  explicit Refuter(const Part& part)
      : slice_(part),
        cuts_(slice_),
        returns_(slice_.returns()),
        machine_(part.specification.machine()),
        search_(*machine_) {}

  // The sources of an illegal excerpt, if one is found within `stall_limit` for each.
  std::optional<std::vector<std::uint32_t>> refute(std::uint32_t obstacle,
                                                   std::uint64_t stall_limit, Budget& budget) {
    const Operation& operation = slice_[obstacle];
    const std::size_t centre =
        std::ranges::lower_bound(returns_, operation.pending ? operation.call : operation.ret) -
        returns_.begin();
    for (std::size_t width = 4; 2 * width < returns_.size() && 16 * width < stall_limit;
         width *= 3) {
      const Slice excerpt =
          cuts_.around(returns_[centre - std::min(centre, width)],
                       returns_[std::min(centre + width, returns_.size() - 1)], width / 2);
      if (excerpt.size() == slice_.size() || !budget.allows(0)) break;
      links_.find(excerpt.part());
      search_.begin(excerpt.part(), links_.edges(), true);
      const Progress progress = search_.run(budget, stall_limit);
      if (progress == Progress::kIllegal) {
        return excerpt.size() <= 16 * width ? excerpt.sources()
                                            : std::vector{slice_.sources()[obstacle]};
      }
      if (progress != Progress::kLegal) break;
    }
    return refute_as_bag(stall_limit, budget);
  }

 private:
  // What a bag of the same capacity rejects, a queue or a stack does. A bag has no orders to try,
  // so it soon finds a wrong size or a lost item, which may need all of the history to show.
  std::optional<std::vector<std::uint32_t>> refute_as_bag(std::uint64_t stall_limit,
                                                          Budget& budget) {
    const Part part = slice_.part();
    const auto [family, bound] = part.specification.identity();
    const bool ordered = family == Family::kQueue || family == Family::kStack ||
                         family == Family::kKQueue || family == Family::kPerProducerQueue;
    if (!ordered || legal_as_bag_) return std::nullopt;
    const SpecificationPtr bag =
        make_collection({Family::kBag, family == Family::kKQueue ? 0 : bound}, part.init);
    const Slice finished = slice_.until(Interval::kNever);
    const Part own = finished.part();
    const Part relaxed = {*bag, own.init, own.history, own.codes, own.members};
    const std::unique_ptr<Machine> machine = bag->machine();
    Search search(*machine);
    links_.find(relaxed);
    search.begin(relaxed, links_.edges(), true);
    const Progress progress = search.run(budget, 4 * stall_limit);
    legal_as_bag_ = progress == Progress::kLegal;
    const std::optional<std::uint32_t> obstacle = search.obstacle();
    if (progress != Progress::kIllegal || !obstacle) return std::nullopt;
    return std::vector{finished.sources()[*obstacle]};
  }

  bool legal_as_bag_ = false;
  Slice slice_;
  Cuts cuts_;
  std::vector<std::int64_t> returns_;
  std::unique_ptr<Machine> machine_;
  Search search_;
  ExtraOrder links_;
};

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

std::string reason_for(const Budget& budget, const Part& part, const Search& search) {
  std::string reason = shortfall(budget, search.returns_passed(), part.size(),
                                 part.keys > 0 ? "operations on one key" : "operations");
  const std::optional<std::uint32_t> obstacle = search.obstacle();
  if (obstacle && part[*obstacle].line != 0) {
    absl::StrAppend(&reason, ", up to line ", part[*obstacle].line);
  }
  return reason;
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
    if (!witness_checker_.confirms(part, links_.edges(), *machine_, search_.moves())) {
      throw std::logic_error("a witness failed its second check: is the model deterministic?");
    }
    decision.verdict = Verdict::kLinearizable;
    if (!options.wants_witness) return true;
    for (const Move& move : search_.moves())
      decision.witness.push_back(part.members[move.position]);
  } else if (progress == Progress::kIllegal) {
    decision.verdict = Verdict::kNotLinearizable;
    const std::optional<std::uint32_t> obstacle = search_.obstacle();
    if (decision.suspects.empty() && obstacle) decision.suspects.push_back(part.members[*obstacle]);
  } else {
    decision.reason = reason_for(budget, part, search_);
  }
  return true;
}

Progress Solver::search(const Part& part, std::uint64_t stall_limit, Budget& budget,
                        Decision& decision) {
  if (part.size() <= kShort) {
    search_.begin(part, links_.edges(), false);
    const Progress progress = search_.run(budget, kShortStallLimit);
    if (progress != Progress::kStalled) return progress;
  }
  search_.begin(part, links_.edges(), true);
  std::optional<Refuter> refuter;
  // Excerpts take a pass over the part to make, so the search first gets about as long.
  for (std::uint64_t steps = kFirstStallLimit + part.size();; steps *= 4) {
    const std::size_t for_cuts = kBytesToCut * part.size();
    const std::size_t whole = budget.max_memory;
    if (refuter) budget.max_memory -= for_cuts;
    const Progress progress = search_.run(budget, steps);
    budget.max_memory = whole;
    if (progress != Progress::kStalled) return progress;

    const std::optional<std::uint32_t> obstacle = search_.obstacle();
    if (obstacle && search_.bytes() + for_cuts < whole) {
      if (!refuter) refuter.emplace(part);
      Budget share = budget;
      share.max_memory = (whole - search_.bytes() - for_cuts) / 2;
      auto excerpt = refuter->refute(*obstacle, steps / 2, share);
      budget.steps = share.steps;
      if (excerpt) {
        decision.suspects = std::move(*excerpt);
        return Progress::kIllegal;
      }
    }
    if (steps >= stall_limit) return Progress::kStalled;
  }
}

}  // namespace linsift::checker
