#include "api/validate.h"

#include <algorithm>
#include <string>

#include "linsift/random.h"
#include "models/specification.h"
#include "scenario/context.h"
#include "scenario/notation.h"
#include "text/escape.h"

namespace linsift::checker {
namespace {

// A sample of what the generators draw must suit both the operation and the model.
std::string generator_flaw(const Definition& definition, std::uint32_t index) {
  Random random(index);
  for (int sample = 1; sample <= 32; ++sample) {
    Action action{.operation = index, .args = {}};
    try {
      for (const auto& domain : definition.operations[index].domains) {
        action.args.push_back(domain != nullptr ? domain->draw(random) : Value(sample));
      }
    } catch (...) {
      return "its generator failed: " + current_exception_text();
    }
    if (const absl::Status status = check_arguments(definition, action); !status.ok()) {
      return "its generator drew " + std::string(status.message());
    }
  }
  return "";
}

std::string operation_flaw(const Definition& definition, std::uint32_t index) {
  const OperationDefinition& operation = definition.operations[index];
  if (operation.name.empty()) return "it needs a name";
  if (std::ranges::count(definition.operations, operation.name, &OperationDefinition::name) > 1) {
    return "two have that name; rename one, and give it the model's name with .as()";
  }
  if (operation.weight < 0) return "its weight is negative";
  if (operation.no_effect) {
    return operation.blocking ? ".blocking() needs the model to know it, unlike .no_effect()"
                              : generator_flaw(definition, index);
  }
  if (!definition.model) {
    return operation.blocking ? ".blocking() needs a model, to say when it may wait"
                              : generator_flaw(definition, index);
  }
  const auto code =
      definition.model->specification().find(operation.model_name, operation.domains.size());
  if (!code.ok()) {
    return std::string(code.status().message()) +
           ". .as() gives it another name in the model, and .no_effect() hides it from the model";
  }
  return generator_flaw(definition, index);
}

}  // namespace

absl::Status validate(const Definition& definition) {
  if (definition.name.empty()) return absl::InvalidArgumentError("a test needs a name");
  if (definition.is_program()) return absl::OkStatus();
  if (definition.operations.empty()) return absl::InvalidArgumentError("it has no operation");
  for (std::uint32_t i = 0; i < definition.operations.size(); ++i) {
    if (const std::string flaw = operation_flaw(definition, i); !flaw.empty()) {
      return absl::InvalidArgumentError(
          histories::printable("operation " + definition.operations[i].name + ": " + flaw));
    }
  }
  return absl::OkStatus();
}

}  // namespace linsift::checker
