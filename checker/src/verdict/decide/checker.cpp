// Chooses how a history is decided, and shares its keys among threads.
#include "decide/checker.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <numeric>

#include "decide/codebook.h"
#include "decide/monitoring.h"
#include "decide/solver.h"
#include "decide/split.h"

namespace linsift::checker {
namespace {

// Keys that stall are put off, so that a hard one cannot hide an illegal one.
constexpr std::uint64_t kFirstKeyStallLimit = 1 << 14;
constexpr std::uint64_t kStallLimitFactor = 16;
constexpr std::size_t kOperationsPerThread = 2048;
// For each operation: in the codebook, and in that and the split by key.
constexpr std::size_t kCodeBytes = 8;
constexpr std::size_t kKeyBytes = 64;

bool says_nothing(const History& history) {
  return !history.operations.empty() &&
         std::ranges::all_of(history.operations,
                             [](const Operation& each) { return each.pending && !each.blocked; });
}

// What one thread makes of the keys that it takes in one round.
struct Worker {
  explicit Worker(const Specification& cell) : solver(cell) {}
  Solver solver;
  Budget budget;
  Decision decision;  // Of its last key.
  bool stopped = false;
  std::vector<std::uint32_t> put_off;
};

}  // namespace

class Checker::Impl {
 public:
  Impl(AnyModel model, const Settings& settings)
      : model_(std::move(model)), settings_(settings), codebook_(specification()) {}

  absl::Status check(const History& history, Decision& decision) {
    decision.verdict = Verdict::kUnknown;
    decision.witness.clear();
    decision.suspects.clear();
    decision.reason.clear();
    Budget budget = budget_of(settings_);
    const bool silent = says_nothing(history);
    if (!silent && uses_monitors() && history.operations.size() >= kFewestToMonitor &&
        monitor(specification(), specification().init(), history, settings_.wants_witness, budget,
                decision)) {
      return absl::OkStatus();
    }
    const std::size_t count = history.operations.size();
    const std::size_t tables =
        count * (specification().per_key() == nullptr ? kCodeBytes : kKeyBytes);
    if (count >= kOperationsPerThread && !budget.allows(tables)) {
      decision.reason = shortfall(budget, 0, count, "operations");
      return absl::OkStatus();
    }
    budget.max_memory -= std::min(tables, budget.max_memory);
    if (absl::Status status = codebook_.read(history); !status.ok()) return status;
    if (silent) {
      decision.reason = "every operation is pending, so there is no result to check";
      return flaw_of(history);
    }

    const Part whole = codebook_.part(history);
    if (history.edges.empty() && splits_by_key(whole)) {
      if (!ties_.find(whole)) return flaw_of(history);
      if (check_keys(whole, budget, decision)) return absl::OkStatus();
    }
    if (!solver_) solver_.emplace(specification());
    const bool valid =
        solver_->solve(whole, {.wants_witness = settings_.wants_witness}, budget, decision);
    // A cycle of edges leaves no order at all.
    const bool in_doubt = !history.edges.empty() && decision.verdict != Verdict::kLinearizable;
    return !valid || in_doubt ? flaw_of(history) : absl::OkStatus();
  }

 private:
  const Specification& specification() const { return model_.specification(); }
  bool uses_monitors() const { return settings_.algorithm == Algorithm::kAuto; }

  // Returns false if each key is legal, but ties keep their witnesses from merging.
  bool check_keys(const Part& whole, Budget& budget, Decision& decision) {
    split_.divide(whole);
    const bool merges = settings_.wants_witness || !ties_.edges().empty();
    keys_.resize(split_.size());
    std::iota(keys_.begin(), keys_.end(), 0);
    Solver::Options options = {uses_monitors(), merges, kFirstKeyStallLimit};
    for (; !keys_.empty(); options.stall_limit *= kStallLimitFactor) {
      if (keys_.size() == 1) options.stall_limit = UINT64_MAX;
      const std::span<const std::unique_ptr<Worker>> workers = run_round(whole, options, budget);
      keys_.clear();
      for (const std::unique_ptr<Worker>& worker : workers) {
        keys_.insert(keys_.end(), worker->put_off.begin(), worker->put_off.end());
        if (worker->stopped && decision.verdict != Verdict::kNotLinearizable) {
          decision = worker->decision;
        }
      }
      if (decision.verdict == Verdict::kNotLinearizable) return true;
      if (budget.spent != Budget::Limit::kNone) break;
    }
    if (!decision.reason.empty()) return true;
    if (merges && !split_.merge(whole.history, ties_.edges(), decision.witness)) return false;
    decision.verdict = Verdict::kLinearizable;
    return true;
  }

  std::span<const std::unique_ptr<Worker>> run_round(const Part& whole,
                                                     const Solver::Options& options,
                                                     Budget& budget) {
    const std::size_t count = std::min({static_cast<std::size_t>(std::max(settings_.jobs, 1)),
                                        keys_.size(), whole.size() / kOperationsPerThread + 1});
    while (workers_.size() < count) {
      workers_.push_back(std::make_unique<Worker>(cell_of(specification())));
    }
    next_key_.store(0, std::memory_order_relaxed);
    std::vector<std::future<void>> helpers;
    for (std::size_t i = count; i-- > 0;) {
      Worker& worker = *workers_[i];
      worker.budget = budget;
      worker.budget.max_memory /= count;
      if (i == 0) {
        work(worker, whole, options);
      } else {
        helpers.push_back(std::async(std::launch::async, [&] { work(worker, whole, options); }));
      }
    }
    for (std::future<void>& helper : helpers) helper.get();
    const std::uint64_t before = budget.steps;
    for (const std::unique_ptr<Worker>& worker : std::span(workers_).first(count)) {
      budget.steps += worker->budget.steps - before;
      budget.spent = std::max(budget.spent, worker->budget.spent);
    }
    return std::span(workers_).first(count);
  }

  void work(Worker& worker, const Part& whole, const Solver::Options& options) {
    worker.put_off.clear();
    worker.stopped = false;
    for (std::size_t taken = 1; !worker.stopped; ++taken) {
      const std::size_t turn = next_key_.fetch_add(1, std::memory_order_relaxed);
      if (turn >= keys_.size()) return;
      const std::uint32_t key = keys_[turn];
      worker.solver.solve(split_.part(whole, key), options, worker.budget, worker.decision);
      if (worker.decision.verdict == Verdict::kLinearizable) {
        split_.set_witness(key, worker.decision.witness);
        // Short keys end before the search looks at the budget.
        if (taken % 256 != 0 || worker.budget.allows(0)) continue;
        worker.decision = {.reason = shortfall(worker.budget, turn, split_.size(), "keys")};
      } else if (worker.decision.verdict == Verdict::kUnknown &&
                 worker.budget.spent == Budget::Limit::kNone) {
        worker.put_off.push_back(key);
        continue;
      }
      worker.stopped = true;
    }
    if (worker.decision.verdict == Verdict::kNotLinearizable) {
      next_key_.store(keys_.size(), std::memory_order_relaxed);
    }
  }

  AnyModel model_;
  Settings settings_;
  Codebook codebook_;
  std::optional<Solver> solver_;

  ExtraOrder ties_;
  Split split_;
  std::vector<std::uint32_t> keys_;  // Those of this round.
  std::atomic<std::size_t> next_key_ = 0;
  std::vector<std::unique_ptr<Worker>> workers_;
};

Checker::Checker(AnyModel model, Settings settings)
    : impl_(std::make_unique<Impl>(std::move(model), settings)) {}
Checker::Checker(Checker&&) noexcept = default;
Checker& Checker::operator=(Checker&&) noexcept = default;
Checker::~Checker() = default;

absl::Status Checker::check(const History& history, Decision& decision) {
  return impl_->check(history, decision);
}

absl::StatusOr<Decision> decide(const AnyModel& model, const History& history,
                                const Settings& settings) {
  Decision decision;
  absl::Status status = Checker(model, settings).check(history, decision);
  if (!status.ok()) return status;
  return decision;
}

absl::StatusOr<Decision> decide_recorded(const AnyModel& model, const History& history,
                                         const Settings& settings) {
  absl::StatusOr<Decision> decision = decide(model, history, settings);
  if (!decision.ok() || decision->verdict != Verdict::kLinearizable) return decision;
  const Specification& specification = model.specification();
  const auto has_no_result = [&](const Operation& each) {
    if (each.pending || !each.may_fail) return each.pending && !each.blocked;
    if (!each.result.is_null())
      return each.result == Value(false) || each.result == Value::list({});
    const std::size_t code = *specification.find(history.name_of(each), each.args.size());
    return !specification.signatures()[code].returns_nothing;
  };
  if (!std::ranges::all_of(history.operations, has_no_result)) return decision;
  // A reader keeps the names of the failed operations that it drops.
  return Decision{.reason = history.names.empty()
                                ? "the history is empty, so there is nothing to check"
                                : "every operation failed, so there is no result to check"};
}

}  // namespace linsift::checker
