// The fuzz target of scenario text.
#include <memory>

#include "fuzz/targets.h"
#include "scenario/notation.h"

namespace linsift::fuzz {
namespace {

struct TakesAnything : detail::Body {
  void invoke(void*, detail::Invocation&) override {}
  void admit(const Value*) const override {}
};

checker::Definition make_definition() {
  checker::Definition definition;
  std::size_t arity = 0;
  for (const char* name : {"pop", "push", "odd (name)"}) {
    checker::OperationDefinition& operation = definition.operations.emplace_back();
    operation.name = operation.model_name = name;
    operation.body = std::make_shared<TakesAnything>();
    operation.domains.resize(arity++);
  }
  definition.operations.back().role = "owner";
  return definition;
}

}  // namespace

bool scenario(std::string_view bytes) {
  static const checker::Definition definition = make_definition();
  const absl::StatusOr<checker::Scenario> parsed = checker::parse_scenario(definition, bytes);
  if (!parsed.ok()) return refused(std::string(parsed.status().message()));
  const std::string text = checker::to_text(definition, *parsed);
  const absl::StatusOr<checker::Scenario> again = checker::parse_scenario(definition, text);
  insist(again.ok() && *again == *parsed, again.status().ToString() + " for\n" + text);
  return true;
}

}  // namespace linsift::fuzz
