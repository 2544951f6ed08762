// Runs one execution again: to confirm a failure and trace it for its report, or for a saved file.
#pragma once

#include <cstddef>
#include <string>

#include "campaign/task.h"
#include "explore/runner.h"

namespace linsift::checker {

struct Replayed {
  // With the limits that it met, and any failure with the text of its schedule. It has no status.
  Findings findings;
  std::string divergence;  // "at step 7 (after 3 of 9 choices): ...", or empty if all fitted.
  std::string bad_input;   // As for RunStatus::kBadInput.
};

Replayed replay(Runner& runner, const Task& task, const Sample& sample, const RunRequest& request);

// The file for an execution that ended so.
std::string schedule_text(const Task& task, scheduler::End end, const Sample& sample);

// The threads of this process, besides the caller, which no fork has.
std::size_t outside_threads();

bool debugger_attached();

}  // namespace linsift::checker
