// Runs units of sampling or exhaustive search, and spot-checks that executions repeat.
#include "explore/searcher.h"

#include <algorithm>
#include <functional>
#include <memory>
#include <utility>

#include "absl/strings/str_cat.h"
#include "exhaustive/exhaustive.h"
#include "explore/fresh_runner.h"
#include "explore/plan.h"
#include "scenario/context.h"
#include "strategies/replay.h"
#include "workers/interrupt.h"
#include "workers/message.h"

namespace linsift::checker {
namespace {

using Clock = std::chrono::steady_clock;
using scheduler::SearchKind;

constexpr auto kDispatchInterval = std::chrono::milliseconds(20);
constexpr std::uint64_t kWorkBetweenLooks = 4096;  // At the clock.
// Every unit is spot-checked at first, and then one in so many.
constexpr std::uint64_t kCheckedUnits = 64;
constexpr std::uint64_t kCheckInterval = 4;

class Searcher {
 public:
  Searcher(const Task& task, Deadline deadline, Board& board, Channel& parent)
      : task_(task),
        budget_(budget_of(task)),
        deadline_(deadline),
        board_(board),
        parent_(parent),
        runner_(make_runner(task.definition, task.options, task.isolated, parent)) {}

  void run(std::atomic<std::uint64_t>& current) {
    bool stopped = false;
    for (bool more = true; more && !out_of_time_ && !interrupted();) {
      tally_ = {};
      current = tally_.unit = board_.next++;
      if (tally_.unit >= board_.end) break;
      run_unit();
      stopped = tally_.stop.has_value();
      more = !stopped && !tally_.past_end;
      if (!more) lower_end(tally_.unit + 1);
      total_.add(tally_.counts);
      dispatch_.tallies.push_back(std::move(tally_));
      look_at_clock();
      if (now_ >= next_dispatch_) send();
    }
    send();
    if (stopped || total_.work == 0) return;
    if (!task_.mutation) dispatch_.remarks = runner_->remarks();
    dispatch_.sample = std::move(checked_);
    send();
  }

 private:
  void run_unit() {
    parent_.beat();
    try {
      if (!plan_) plan_ = task_.exhaustive() ? plan_exhaustive(task_) : plan_sampling(task_);
      tally_.past_end = !plan_->fetch(tally_.unit, unit_);
    } catch (...) {
      stop(Stop::Why::kBadInput, "while making a scenario: " + current_exception_text());
      return;
    }
    tally_.share_before = unit_.share_before;
    if (tally_.past_end || !unit_.admissible) return;

    tally_.scenario_hash = std::hash<std::string>{}(pack(unit_.scenario));
    tally_.counts.threads = static_cast<std::uint32_t>(unit_.scenario.columns.size());
    tally_.counts.actions = static_cast<std::uint32_t>(unit_.scenario.size());
    runner_->load(unit_.scenario);
    first_.reset();
    wants_first_ = tally_.unit < kCheckedUnits || tally_.unit % kCheckInterval == 0;
    if (task_.exhaustive()) {
      cover();
    } else {
      sample();
    }
    if (first_ && !tally_.stop) spot_check(*std::move(first_));
  }

  void sample() {
    SearchKind kind = unit_.kind;
    auto search = make_search(kind, unit_.seed, task_.options.preemptions);
    while (tally_.counts.executions < unit_.executions && goes_on()) {
      if (!search->start()) {
        if (task_.options.strategy != Strategy::kMix) return;
        kind = SearchKind::kRandom;
        search = make_search(kind, unit_.seed, task_.options.preemptions);
        continue;
      }
      tally_.counts.kinds |= 1U << static_cast<int>(kind);
      if (!count(execute(*search, unit_.settings), unit_.settings, true)) return;
    }
  }

  void cover() {
    const auto search = scheduler::make_exhaustive(
        {.settings = unit_.settings, .preemptions = task_.options.preemptions, .part = unit_.part});
    Counts& counts = tally_.counts;
    const scheduler::Settings& settings = search->settings();
    while (search->start() && within_budget() && goes_on()) {
      const Run& run = execute(*search, settings);
      if (search->restarted()) {
        tally_.outcomes.clear();
        counts.executions = 0;
      }
      if (!count(run, settings, search->counted())) break;
    }
    const scheduler::Coverage coverage = search->coverage();
    counts.pruned = coverage.pruned;
    counts.incomplete = !coverage.complete;
    counts.plain_switches = coverage.plain_switches;
    counts.assumed_fairness = coverage.assumed_fairness;
    counts.sampled_values = unit_.sampled_values;
    tally_.share = coverage.share;
    if (coverage.diverged_at && !tally_.stop) {
      stop(Stop::Why::kMismatch, absl::StrCat("step ", *coverage.diverged_at));
      tally_.stop->sample = first_.value_or(Sample{unit_.scenario, {settings, {}}});
    }
  }

  // Exhaustive units have no size of their own. This worker's earlier units, like those that the
  // campaign has merged, all came before this one.
  bool within_budget() const {
    const std::uint64_t earlier =
        std::max(total_.executions, board_.merged_executions.load(std::memory_order_relaxed));
    return earlier + tally_.counts.executions < budget_.executions.value_or(UINT64_MAX) &&
           total_.work + tally_.counts.work < budget_.work.value_or(UINT64_MAX);
  }

  bool goes_on() const {
    return !out_of_time_ && tally_.unit < board_.end.load(std::memory_order_relaxed);
  }

  const Run& execute(scheduler::Search& search, const scheduler::Settings& settings) {
    const Run& run =
        runner_->run(settings, search, {.sites = task_.note_sites, .remarks = !audited_});
    search.learn(*run.execution);
    return run;
  }

  // Answers whether the unit can go on. A run that is not `ours` is another unit's to count.
  bool count(const Run& run, const scheduler::Settings& settings, bool ours) {
    Counts& counts = tally_.counts;
    counts.work += run.work;
    counts.accesses += run.execution->accesses;
    if ((work_since_look_ += run.work) >= kWorkBetweenLooks) look_at_clock();
    if ((ours && run.status == RunStatus::kPassed) || run.status == RunStatus::kFailed) {
      ++counts.executions;
      ++unshown_;
      for (const auto& [text, times] : run.outcomes) tally_.outcomes[text] += times;
    }
    switch (run.status) {
      case RunStatus::kPassed:
        if (wants_first_ && !first_) first_ = sample_of(run, settings);
        return audited_ || audit();
      case RunStatus::kAbandoned:
        return true;
      case RunStatus::kFailed:
        stop(Stop::Why::kFailure, run.message);
        tally_.stop->kind = run.kind;
        tally_.stop->sample = sample_of(run, settings);
        return false;
      // Such executions are slow, and the rest of the unit would be much the same.
      case RunStatus::kCutOff:
      case RunStatus::kCutOffWaiting:
        ++(run.status == RunStatus::kCutOff ? counts.cut_off : counts.cut_off_waiting);
        tally_.cut_off = run.message;
        return false;
      case RunStatus::kUnchecked:
        stop(Stop::Why::kInconclusive, run.message);
        return false;
      case RunStatus::kBadInput:
        stop(Stop::Why::kBadInput, run.message);
        return false;
    }
    return false;
  }

  // Assembly is looked for at once, since a spin in it could hang the worker later.
  bool audit() {
    audited_ = true;
    if (task_.mutation) return true;
    dispatch_.remarks = runner_->remarks();
    if (dispatch_.remarks.audit.assembly.empty()) return true;
    stop(Stop::Why::kInconclusive, "");
    return false;
  }

  void spot_check(Sample sample) {
    scheduler::Replay replay(sample.schedule.choices);
    const Run& run = runner_->run(sample.schedule.settings, replay,
                                  {.sites = task_.note_sites, .remarks = !task_.mutation});
    if (run.status == RunStatus::kPassed && run.fingerprint == sample.fingerprint) {
      checked_ = std::move(sample);
      return;
    }
    stop(Stop::Why::kMismatch, absl::StrCat("step ", run.execution->steps, " or before"));
    tally_.stop->sample = std::move(sample);
  }

  Sample sample_of(const Run& run, const scheduler::Settings& settings) const {
    return {unit_.scenario, {settings, run.execution->choices}, run.fingerprint};
  }

  void stop(Stop::Why why, std::string message) {
    tally_.stop.emplace();
    tally_.stop->why = why;
    tally_.stop->message = std::move(message);
  }

  void lower_end(std::uint64_t end) {
    for (std::uint64_t old = board_.end;
         end < old && !board_.end.compare_exchange_weak(old, end);) {
    }
  }

  void look_at_clock() {
    work_since_look_ = 0;
    now_ = Clock::now();
    out_of_time_ = interrupted() || (deadline_ && now_ >= *deadline_);
    if (unshown_ >= 64 || task_.isolated) board_.executions += std::exchange(unshown_, 0);
  }

  void send() {
    parent_.send(pack(std::exchange(dispatch_, {})));
    next_dispatch_ = now_ + kDispatchInterval;
  }

  const Task& task_;
  Quota budget_;
  Deadline deadline_;
  Board& board_;
  Channel& parent_;
  std::unique_ptr<Runner> runner_;
  std::unique_ptr<Plan> plan_;

  Unit unit_;
  Tally tally_;
  bool wants_first_ = false;
  std::optional<Sample> first_;    // The unit's first execution that passed.
  std::optional<Sample> checked_;  // The last one that a spot check repeated.
  Counts total_;
  Dispatch dispatch_;
  bool audited_ = false;

  Clock::time_point now_;
  Clock::time_point next_dispatch_;
  std::uint64_t work_since_look_ = 0;
  std::uint64_t unshown_ = 0;
  bool out_of_time_ = false;
};

}  // namespace

void Counts::add(const Counts& other) {
  executions += other.executions;
  pruned += other.pruned;
  cut_off += other.cut_off;
  cut_off_waiting += other.cut_off_waiting;
  work += other.work;
  accesses += other.accesses;
  threads = std::max(threads, other.threads);
  actions = std::max(actions, other.actions);
  kinds |= other.kinds;
  incomplete |= other.incomplete;
  plain_switches |= other.plain_switches;
  assumed_fairness |= other.assumed_fairness;
  sampled_values |= other.sampled_values;
}

void search_units(const Task& task, Deadline deadline, Board& board,
                  std::atomic<std::uint64_t>& current, Channel& parent) {
  Searcher(task, deadline, board, parent).run(current);
}

}  // namespace linsift::checker
