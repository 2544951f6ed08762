// FreshRunner: runs each execution in a new fork of this process, which must never have run one.
//
// Nothing that an execution leaves behind can reach the next, at the price of a few milliseconds.
#pragma once

#include <chrono>
#include <memory>
#include <string>

#include "explore/runner.h"
#include "scenario/definition.h"
#include "workers/worker.h"

namespace linsift::checker {

class FreshRunner final : public Runner {
 public:
  // What the user's code prints is dropped, if `quiet`.
  FreshRunner(const Definition& definition, const Options& options, bool quiet = true)
      : definition_(definition),
        worker_options_{.hang_timeout = options.hang_timeout, .quiet = quiet} {}

  void load(const Scenario& scenario) override { scenario_ = scenario; }
  const Run& run(const scheduler::Settings& settings, scheduler::Strategy& strategy,
                 const RunRequest& request) override;
  Details details() override { return reply_.details; }
  Remarks remarks() override { return remarks_; }

 private:
  struct Reply {
    Run run;
    scheduler::Execution execution;
    std::string transcript;
    Details details;
    Remarks remarks;
  };

  const Run& lose(std::string why);

  const Definition& definition_;
  WorkerOptions worker_options_;
  Scenario scenario_;
  Reply reply_;
  Remarks remarks_;
};

// For a worker: a DirectRunner or, if the test cannot be reset, a FreshRunner.
std::unique_ptr<Runner> make_runner(const Definition& definition, const Options& options,
                                    bool isolated, Channel& channel);

// The options of a worker that calls make_runner().
WorkerOptions runner_worker_options(const Options& options, bool isolated);

// Why a worker that ended so checked nothing, as a phrase.
std::string loss_text(const WorkerEvent& event);

}  // namespace linsift::checker
