// What a search that found no failure may claim.
#pragma once

#include "explore/campaign.h"
#include "explore/task.h"
#include "results/findings.h"

namespace linsift::checker {

// Sets the status and the summary, and `complete` in exhaustive mode, and adds notes.
void state_claim(const Task& task, const Totals& totals, Findings& findings);

}  // namespace linsift::checker
