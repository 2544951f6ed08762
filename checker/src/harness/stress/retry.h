// Shrinks a failure of real threads by repeated trials, and measures how often it still fails.
#pragma once

#include "linsift/options.h"
#include "results/findings.h"
#include "scenario/definition.h"
#include "workers/progress.h"

namespace linsift::checker::real {

// The result has the same kind. It is `failure` itself if nothing smaller fails.
Failure shrink_by_trials(const Definition& definition, const Options& options, Failure failure,
                         Progress& progress);

}  // namespace linsift::checker::real
