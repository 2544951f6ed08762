// The pass policy: the one place where limits become a verdict, in every mode.
#pragma once

#include "campaign/tally.h"
#include "campaign/task.h"
#include "results/findings.h"

namespace linsift::checker {

// Whether --allow takes the text; and, for an error, what it takes.
bool is_allowance(const std::string& text);
std::string allowance_form();

// What the hit does to a run that finds no failure. One that is allowed is a note.
scheduler::Effect effect_of(const LimitHit& hit, const Options& options);
// Whether it keeps a failure from being reported.
bool discredits_failure(const LimitHit& hit, const Options& options);

// The counts and limits of a campaign of either driver. Unless it `stopped`, these include what the
// campaign as a whole fell short of. The summary is "N executions of M scenarios".
Findings findings_of(const Task& task, const Totals& totals, bool stopped);

// Sets the status. On entry the summary says what was run, and `complete` whether an exhaustive
// search reached its end. Limits that mean nothing in this mode are dropped, and the others named.
void apply_limits(const Options& options, Findings& findings);

}  // namespace linsift::checker
