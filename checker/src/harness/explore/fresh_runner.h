// FreshRunner: runs each execution in a new fork of this process, which must never have run one.
//
// Nothing that an execution leaves behind can reach the next, at the price of a few milliseconds.
#pragma once

#include <memory>
#include <string>
#include <utility>

#include "campaign/task.h"
#include "explore/runner.h"
#include "explore/transcript.h"
#include "workers/worker.h"

namespace linsift::checker {

class FreshRunner final : public Runner {
 public:
  // What the user's code prints is dropped, if `quiet`.
  explicit FreshRunner(const Task& task, bool quiet = true)
      : definition_(task.definition),
        worker_options_{.hang_timeout = task.options.hang_timeout,
                        .quiet = quiet,
                        .wake_signal = scheduler::kEndSleepSignal} {}

  void load(const Scenario& scenario) override { scenario_ = scenario; }
  const Run& run(const scheduler::Settings& settings, scheduler::Strategy& strategy,
                 const RunRequest& request) override;
  Failure failure() override { return reply_.failure; }
  Diagnostics diagnostics() override { return diagnostics_; }
  scheduler::Hits take_hits() override { return std::exchange(hits_, {}).hits(); }

 private:
  struct Reply {
    Run run;
    scheduler::Execution execution;
    Transcript transcript;
    Failure failure;
    Diagnostics diagnostics;
    scheduler::Hits hits;
  };

  const Run& lose(std::string why);

  const Definition& definition_;
  WorkerOptions worker_options_;
  Scenario scenario_;
  Reply reply_;
  Diagnostics diagnostics_;
  HitSums hits_;
};

// For a worker: a DirectRunner or, if the test cannot be reset, a FreshRunner.
std::unique_ptr<Runner> make_runner(const Task& task, Channel& channel);

// The options of a worker that calls make_runner().
WorkerOptions runner_worker_options(const Task& task);

// Why a worker that ended so checked nothing, as a phrase.
std::string loss_text(const WorkerEvent& event);

}  // namespace linsift::checker
