// The driver for simulated threads: runs units of sampling or exhaustive search in a campaign.
#pragma once

#include <optional>

#include "campaign/campaign.h"

namespace linsift::checker {

// As run_campaign(). A failure that it stops at has not been confirmed.
std::optional<Tally> run_search(const Task& task, const Quota& quota, Totals& totals,
                                Checkpoint* checkpoint = nullptr);

}  // namespace linsift::checker
