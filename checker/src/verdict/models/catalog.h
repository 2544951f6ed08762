// The built-in models by name, as the command line and a file's header spell them.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "linsift/any_model.h"
#include "linsift/history.h"
#include "linsift/value.h"
#include "models/specification.h"

namespace linsift::checker {

// `name` is like "queue", "queue(2)" or "priority-queue(largest)". `init` is the first state: null
// for the default; a register's value or a counter's number; a list of items, oldest first, or of a
// set's keys; a list of [key, value] pairs, which is also how a JSON object should be passed; true
// for a mutex that is held. The error for an unknown name lists the choices.
absl::StatusOr<AnyModel> model_by_name(std::string_view name, const Value& init = {});

// The same, with the name already parsed.
absl::StatusOr<AnyModel> built_in(Identity identity, const Value& init = {});

// "queue, queue(N), stack, ...", for help texts.
std::string model_choices();

// What model_by_name takes to make `model` again; nothing for a custom one. The init that goes with
// it is model.specification().init().
std::optional<std::string> name_of(const AnyModel& model);

// How C++ spells a built-in model: "linsift::models::queue(2)".
std::string declaration_of(Identity identity);

// `model`, or the grow-only set if it is a set and the history has only Knossos's add and read.
AnyModel model_for_history(const AnyModel& model, const History& history);

// A `model` for each key, which every operation takes as a further, first argument (--independent).
AnyModel independent(const AnyModel& model);

}  // namespace linsift::checker
