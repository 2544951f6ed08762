// Searches, confirms, shrinks, and confirms again.
#include "explore/inquiry.h"

#include <chrono>
#include <optional>
#include <utility>
#include <vector>

#include "explore/campaign.h"
#include "explore/claim.h"
#include "explore/fresh_runner.h"
#include "explore/honesty.h"
#include "explore/minimize.h"
#include "explore/plan.h"
#include "explore/replay.h"
#include "workers/interrupt.h"

namespace linsift::checker {
namespace {

// How many of a worker's smallest failures are tried in a fresh process before giving up on them.
constexpr std::size_t kMaxConfirmations = 4;

class Inquiry {
 public:
  explicit Inquiry(Task task) : task_(std::move(task)) {
    if (task_.options.time) deadline_ = std::chrono::steady_clock::now() + *task_.options.time;
  }

  absl::StatusOr<Survey> run() {
    std::optional<Halt> halt = search();
    if (halt && !settle(halt->stop)) {
      task_.isolated = true;
      findings_.notes.emplace_back(
          "The test keeps state that cannot be reset, so the search went on with a process for "
          "each execution, which is far slower.");
      totals_.next = halt->unit;
      totals_.sample.reset();
      halt = search();
      if (halt) settle(halt->stop);
    }
    if (!halt && totals_.sample && !interrupted()) halt = compare_with_fresh_processes();
    if (halt && halt->stop.why == Stop::Why::kBadInput) {
      return absl::InvalidArgumentError(halt->stop.message);
    }
    findings_.executions = totals_.counts.executions;
    findings_.outcomes = totals_.outcomes;
    if (task_.exhaustive()) {
      findings_.complete = false;
      findings_.pruned = totals_.counts.pruned;
    }
    if (!halt) state_claim(task_, totals_, findings_);
    return Survey{std::move(findings_), std::move(totals_.remarks.sites)};
  }

 private:
  std::optional<Halt> search() {
    const Totals before = totals_;
    std::optional<Halt> halt = run_campaign(task_, deadline_, totals_);
    if (halt && halt->stop.why == Stop::Why::kFailure && task_.exhaustive() &&
        task_.options.jobs > 1 && halt->unit < task_.fixed.size() * split_of(task_.options)) {
      prefer_one_job(before, *halt);
    }
    return halt;
  }

  // Workers can agree with themselves, and yet not with a process that starts later. If only a
  // process's first execution differs, what they checked stands, but first ones need checking too.
  std::optional<Halt> compare_with_fresh_processes() {
    if (repeats_afresh(task_, *totals_.sample)) return std::nullopt;
    std::optional<Halt> halt = Halt{0, {Stop::Why::kMismatch, {}, "some step", *totals_.sample}};
    if (settle(halt->stop)) return halt;
    task_.isolated = true;
    Task brief = task_;
    brief.options.mode = Mode::kExplore;
    brief.options.executions.reset();
    brief.options.time.reset();
    Totals fresh;
    // Under --time the search has used up the deadline, so this has only the default budget.
    halt = run_campaign(brief, std::nullopt, fresh);
    findings_.notes.push_back("The test keeps state that cannot be reset, so " +
                              counted(fresh.counts.executions, "more execution") +
                              " got a fresh process each.");
    if (halt) settle(halt->stop);
    return halt;
  }

  // Jobs search the parts of a scenario in another order than one job searches the whole.
  void prefer_one_job(Totals totals, Halt& halt) {
    Task alone = task_;
    alone.options.jobs = 1;
    totals.next /= split_of(task_.options);
    const std::optional<Halt> first = run_campaign(alone, deadline_, totals);
    if (!first || first->stop.why != Stop::Why::kFailure) return;
    halt = *first;
    totals_ = std::move(totals);
    task_.options.jobs = 1;
  }

  // False if the stop is to be put down to state that outlived an execution.
  bool settle(const Stop& stop) {
    if (stop.why == Stop::Why::kFailure && report_failure(stop.kind, stop.sample)) return true;
    std::optional<std::string> why = hidden_assembly(totals_.remarks.audit);
    const bool differs = stop.why == Stop::Why::kFailure || stop.why == Stop::Why::kMismatch;
    if (!why && differs) why = nondeterminism(task_, stop.sample);
    if (!why && !task_.isolated && (differs || stop.why == Stop::Why::kCrash)) return false;
    if (!why && differs) {
      why =
          nondeterminism_text(stop.why == Stop::Why::kMismatch ? stop.message : "their last step");
    }
    findings_.summary = why.value_or(stop.message);
    return true;
  }

  std::optional<Replayed> confirm(FailureKind kind, const Sample& sample, bool for_report) const {
    FreshRunner runner(task_.definition, task_.options);
    const bool traced = for_report && !task_.mutation;
    Replayed replayed =
        replay(runner, task_.definition, sample, task_.options.seed,
               {.report = traced, .remarks = traced, .race = kind == FailureKind::kDataRace});
    const bool repeats =
        replayed.failure && replayed.failure->kind == kind && replayed.divergence.empty();
    return repeats ? std::optional(std::move(replayed)) : std::nullopt;
  }

  bool report_failure(FailureKind kind, const Sample& found) {
    const std::optional<Replayed> original = confirm(kind, found, false);
    if (!original) return false;
    std::optional<Replayed> best;
    Sample smallest = found;
    if (!shrink(task_, kind, smallest, best) && !task_.isolated) {
      Task isolated = task_;
      isolated.isolated = true;
      shrink(isolated, kind, smallest, best);
    }
    if (best) {
      best->failure->original = original->failure->shrunk;
    } else {
      best = confirm(kind, found, true);
      if (!best) return false;
    }
    if (interrupted()) findings_.notes.emplace_back("Shrinking was interrupted.");
    conclude_failure(*std::move(best), findings_);
    return true;
  }

  // Moves on to the smallest failure that repeats. False if there were smaller ones that did not.
  bool shrink(const Task& task, FailureKind kind, Sample& smallest,
              std::optional<Replayed>& best) const {
    std::vector<Sample> smaller = minimize(task, kind, smallest);
    for (std::size_t tried = 0; tried < kMaxConfirmations && tried < smaller.size(); ++tried) {
      Sample& sample = smaller[smaller.size() - 1 - tried];
      std::optional<Replayed> replayed = confirm(kind, sample, true);
      if (!replayed) continue;
      best = std::move(replayed);
      smallest = std::move(sample);
      return tried == 0;
    }
    return smaller.empty();
  }

  Task task_;
  Deadline deadline_;
  Totals totals_;
  Findings findings_;
};

}  // namespace

absl::StatusOr<Survey> inquire(const Task& task) { return Inquiry(task).run(); }

}  // namespace linsift::checker
