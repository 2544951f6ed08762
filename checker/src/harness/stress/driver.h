// The driver for real threads: runs each unit's scenario round after round, and judges each round.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "campaign/campaign.h"

namespace linsift::checker {

struct RoundOptions {
  std::string_view activity;  // For the progress line.
  bool quiet = false;         // What the user's code prints is dropped.
  // Go on after a history that is not linearizable, and count it. Any other failure is a stop.
  bool counting = false;
};

// As run_campaign(), but the tally that stops it is merged too. A round is one unit of work.
std::optional<Tally> run_rounds(const Task& task, Plan& plan, const Quota& quota,
                                const RoundOptions& options, Totals& totals);

// A plan of the given units.
class ListedPlan final : public Plan {
 public:
  bool fetch(std::uint64_t number, Unit& unit) override {
    if (number < units.size()) unit = units[number];
    return number < units.size();
  }

  std::vector<Unit> units;
};

}  // namespace linsift::checker
