// Campaign: the one pool of workers. It forks them, and merges their tallies in the order of the
// units, which makes the result the same for any number of jobs.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "campaign/checkpoint.h"
#include "campaign/job.h"
#include "campaign/tally.h"
#include "campaign/task.h"
#include "workers/worker.h"

namespace linsift::checker {

// Runs units on one kind of thread. Jobs are numbered from 0.
class Driver {
 public:
  virtual WorkerOptions worker_options(std::size_t number) = 0;
  // In the worker. Its last act is Job::send() with its diagnostics.
  virtual void work(std::size_t number, Job& job) = 0;
  // In the parent: sets the stop of a worker that ended too soon.
  virtual void explain_loss(const WorkerEvent& end, Tally& tally) = 0;

 protected:
  ~Driver() = default;
};

// Goes on from `totals.next` until the plan or the quota ends, the user interrupts, or a unit stops
// it. That unit's tally is returned, and only its limits are merged. `activity` is for the progress
// line.
std::optional<Tally> run_campaign(const Task& task, Driver& driver, Plan& plan, const Quota& quota,
                                  std::string_view activity, Totals& totals,
                                  Checkpoint* checkpoint = nullptr);

}  // namespace linsift::checker
