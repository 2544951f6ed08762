// Whether a test asks its model anything.
#pragma once

#include "results/scenario.h"
#include "scenario/definition.h"

namespace linsift::checker {

// Whether the test's model, which it must have, could reject some history of the scenario: in one
// of a few orders, an operation has to wait, or has a checked result that says more than "done".
// So pushes alone say nothing unless they fill the container.
bool can_reject(const Definition& definition, const Scenario& scenario);

}  // namespace linsift::checker
