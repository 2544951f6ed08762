// Notebook: writes the lesson of the unit that is running.
#pragma once

#include <cstdint>

#include "absl/container/flat_hash_set.h"
#include "campaign/lesson.h"
#include "campaign/task.h"
#include "execution/engine.h"

namespace linsift::checker {

class Notebook {
 public:
  Notebook(const Unit& unit, Lesson& lesson) : unit_(unit), lesson_(lesson) {}

  // Of the unit's execution `number`.
  void note(const scheduler::Execution& execution, const scheduler::Settings& settings,
            std::uint64_t number);

 private:
  const Unit& unit_;
  Lesson& lesson_;
  absl::flat_hash_set<Feature> seen_;
};

}  // namespace linsift::checker
