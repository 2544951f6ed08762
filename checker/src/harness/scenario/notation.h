// The text of a scenario: `before ; thread | thread ; after`.
#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "results/scenario.h"
#include "scenario/definition.h"

namespace linsift::checker {

// `push(1)`, and `push(1) ; pop() | pop() ;`. Safe for a terminal. A program's text is empty.
std::string to_text(const Definition& definition, const Action& action);
std::string to_text(const Definition& definition, const Scenario& scenario);

// Whether the operation and the model can take the action's arguments.
absl::Status check_arguments(const Definition& definition, const Action& action);

// Checks names, the number and types of arguments, and roles. A `;` can be left out beside columns.
// An error says where it is, and lists the choices.
absl::StatusOr<Scenario> parse_scenario(const Definition& definition, std::string_view text);

}  // namespace linsift::checker
