// Rotation: the searches that take turns at a unit's executions.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include "campaign/task.h"
#include "strategies/variation.h"

namespace linsift::checker {

class Rotation {
 public:
  struct Turn {
    scheduler::Search& search;  // It has been started.
    const scheduler::Settings& settings;
  };

  // Each arm of the unit varies `settings`.
  Rotation(const Task& task, const Unit& unit, scheduler::Settings settings);

  // Nothing once a search that the user asked for has no execution left.
  std::optional<Turn> next();
  // The last turn's execution becomes a seed if it did something new to this unit, even if not to
  // the search. So each unit climbs afresh, and one bad path to a feature does not block the rest.
  void consider(const scheduler::Execution& execution);

 private:
  scheduler::Search& search_of(const Arm& arm);
  std::unique_ptr<scheduler::Search> make(scheduler::SearchKind kind, std::uint64_t salt) const;

  const Task& task_;
  const Unit& unit_;
  scheduler::Settings settings_;
  Random random_;
  std::vector<scheduler::Schedule> seeds_;
  // By kind and plain switches, since a search learns the lengths of its executions.
  std::vector<std::unique_ptr<scheduler::Search>> searches_;
  std::optional<scheduler::Variation> variation_;
  std::size_t turns_ = 0;
};

}  // namespace linsift::checker
