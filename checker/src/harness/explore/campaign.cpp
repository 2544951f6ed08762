// Merging in order is what makes the result the same for any number of jobs.
#include "explore/campaign.h"

#include <algorithm>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "explore/fresh_runner.h"
#include "explore/plan.h"
#include "workers/interrupt.h"
#include "workers/message.h"
#include "workers/progress.h"
#include "workers/shared.h"

namespace linsift::checker {
namespace {

// The verdict is inconclusive after the first; a few more units may still turn up a failure.
constexpr std::uint64_t kMaxCutOff = 8;
constexpr int kTicksAfterInterrupt = 10;

Halt halt_at(std::uint64_t unit, Stop::Why why, std::string message) {
  Halt halt{unit, {}};
  halt.stop.why = why;
  halt.stop.message = std::move(message);
  return halt;
}

class Campaign {
 public:
  Campaign(const Task& task, Totals& totals)
      : task_(task),
        budget_(budget_of(task)),
        totals_(totals),
        work_before_(totals.counts.work),
        current_(task.options.jobs) {
    board_->next = totals.next;
    board_->end = UINT64_MAX;
    board_->executions = board_->merged_executions = totals.counts.executions;
  }

  std::optional<Halt> run(Deadline deadline) {
    for (int job = 0; job < task_.options.jobs; ++job) {
      current_[job] = totals_.next;
      auto worker = Worker::start(
          [&](Channel& parent) { search_units(task_, deadline, *board_, current_[job], parent); },
          runner_worker_options(task_.options, task_.isolated));
      if (!worker.ok()) {
        return halt_at(0, Stop::Why::kInconclusive, std::string(worker.status().message()));
      }
      workers_.push_back(*std::move(worker));
    }
    Progress progress(task_.definition.name);
    const std::uint64_t total =
        task_.exhaustive() ? 0 : budget_.executions.value_or(0) / task_.options.shard.count;
    int ticks = 0;
    while (!halt_ && ticks < kTicksAfterInterrupt &&
           !std::ranges::all_of(workers_, &Worker::gone)) {
      const WorkerEvent event = Worker::wait_any(workers_);
      if (event.kind == WorkerEvent::Kind::kMessage) {
        receive(unpack<Dispatch>(event.text));
      } else if (event.kind == WorkerEvent::Kind::kTick) {
        ticks += interrupted() ? 1 : 0;
      } else if (event.kind != WorkerEvent::Kind::kFinished) {
        lose(event);
      }
      progress.show("searching", board_->executions, total);
    }
    // A unit may be missing, but a failure beyond it is still worth having.
    if (!closed_) take_waiting_failure();
    return std::move(halt_);
  }

 private:
  void receive(Dispatch dispatch) {
    totals_.remarks.add(dispatch.remarks);
    if (dispatch.sample) totals_.sample = std::move(dispatch.sample);
    for (Tally& tally : dispatch.tallies) waiting_.emplace(tally.unit, std::move(tally));
    while (!closed_ && !waiting_.empty() && waiting_.begin()->first == totals_.next) {
      merge(std::move(waiting_.extract(waiting_.begin()).mapped()));
    }
    board_->merged_executions = totals_.counts.executions;
  }

  void merge(Tally tally) {
    Counts& counts = totals_.counts;
    const std::uint64_t limit = budget_.executions.value_or(UINT64_MAX);
    // A worker does not know how much the others had spent, but one job would have ended here.
    const bool overspent = counts.executions + tally.counts.executions > limit;
    if (overspent) {
      tally.share *= static_cast<double>(limit - counts.executions) /
                     static_cast<double>(tally.counts.executions);
      tally.counts.executions = limit - counts.executions;
      tally.counts.incomplete = true;
      tally.stop.reset();
    }
    if (tally.stop) halt_ = Halt{tally.unit, *tally.stop};
    totals_.reached_end = tally.past_end;
    if (tally.past_end || (tally.stop && tally.stop->why != Stop::Why::kFailure)) {
      close();
      return;
    }
    ++totals_.next;
    if (counts.cut_off == 0 && !tally.cut_off.empty()) totals_.cut_off = tally.cut_off;
    counts.add(tally.counts);
    for (const auto& [text, times] : tally.outcomes) totals_.outcomes[text] += times;
    if (tally.counts.executions > 0 && totals_.scenarios.size() < kMaxScenariosCounted) {
      totals_.scenarios.insert(tally.scenario_hash);
    }
    if (task_.generates) {
      totals_.share = tally.share_before;
    } else {
      totals_.share += tally.share / static_cast<double>(task_.fixed.size()) /
                       static_cast<double>(split_of(task_.options));
    }
    const bool spent = counts.work - work_before_ >= budget_.work.value_or(UINT64_MAX) ||
                       (tally.counts.incomplete && counts.executions == limit);
    if (tally.stop || spent || counts.cut_off >= kMaxCutOff) close();
  }

  void close() {
    closed_ = true;
    board_->end = 0;
  }

  void lose(const WorkerEvent& event) {
    const bool crashed = event.kind == WorkerEvent::Kind::kCrashed;
    halt_ = halt_at(current_[event.worker], crashed ? Stop::Why::kCrash : Stop::Why::kInconclusive,
                    loss_text(event));
  }

  void take_waiting_failure() {
    for (auto& [unit, tally] : waiting_) {
      if (!tally.stop || tally.stop->why != Stop::Why::kFailure) continue;
      halt_ = Halt{unit, *std::move(tally.stop)};
      return;
    }
  }

  const Task& task_;
  Quota budget_;
  Totals& totals_;
  std::uint64_t work_before_;
  Shared<Board> board_;
  Shared<std::atomic<std::uint64_t>> current_;  // By worker.
  std::vector<std::unique_ptr<Worker>> workers_;
  std::map<std::uint64_t, Tally> waiting_;  // For those before them.
  bool closed_ = false;
  std::optional<Halt> halt_;
};

}  // namespace

std::optional<Halt> run_campaign(const Task& task, Deadline deadline, Totals& totals) {
  return Campaign(task, totals).run(deadline);
}

}  // namespace linsift::checker
