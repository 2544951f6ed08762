// The compiled half of Test and Program: builds a Definition.
#include "linsift/detail/runnable.h"

#include <stdexcept>

#include "linsift/gen.h"
#include "linsift/test.h"
#include "scenario/definition.h"

namespace linsift {
namespace detail {

Runnable::Runnable(std::string_view name, Place place) : definition_(new checker::Definition) {
  definition_->name = name;
  definition_->file = place.file;
  definition_->line = place.line;
}

Runnable::Runnable(const Runnable& other)
    : definition_(new checker::Definition(*other.definition_)) {}

Runnable& Runnable::operator=(const Runnable& other) {
  if (this != &other) *definition_ = *other.definition_;
  return *this;
}

Runnable::~Runnable() { delete definition_; }

Options& Runnable::options() { return definition_->options; }
const Options& Runnable::options() const { return definition_->options; }

void Runnable::set_factory(Factory* factory) { definition_->factory.reset(factory); }
void Runnable::set_program(Routine* program) { definition_->program.reset(program); }
void Runnable::add_invariant(Routine* invariant) {
  definition_->invariants.emplace_back(invariant);
}
void Runnable::add_thread_start(Routine* hook) { definition_->on_thread_start.emplace_back(hook); }
void Runnable::add_thread_end(Routine* hook) { definition_->on_thread_end.emplace_back(hook); }
void Runnable::set_model(const AnyModel& model) { definition_->model = model; }
void Runnable::add_scenario(std::string_view text) { definition_->scenarios.emplace_back(text); }

std::size_t Runnable::add_operation(std::string_view name, Body* body, Returns returns,
                                    std::initializer_list<const Domain*> domains) {
  checker::OperationDefinition& operation = definition_->operations.emplace_back();
  operation.name = name;
  operation.model_name = name;
  operation.body.reset(body);
  operation.returns = returns;
  for (const Domain* const domain : domains) operation.domains.emplace_back(domain);
  return definition_->operations.size() - 1;
}

std::uint64_t draw_offset(Random& random, bool empty, std::uint64_t largest) {
  if (empty) throw std::invalid_argument("there is no value to draw");
  return largest == UINT64_MAX ? random.next() : random.below(largest + 1);
}

std::vector<std::uint64_t> offsets_between(std::uint64_t target, std::uint64_t offset) {
  std::vector<std::uint64_t> offsets;
  for (std::uint64_t step = offset > target ? offset - target : target - offset; step > 0;
       step /= 2) {
    offsets.push_back(offset > target ? offset - step : offset + step);
  }
  return offsets;
}

}  // namespace detail

OperationBuilder OperationBuilder::as(std::string_view model_name) {
  definition_->operations[index_].model_name = model_name;
  return *this;
}

OperationBuilder OperationBuilder::role(std::string_view name) {
  definition_->operations[index_].role = name;
  return *this;
}

OperationBuilder OperationBuilder::may_fail() {
  definition_->operations[index_].may_fail = true;
  return *this;
}

OperationBuilder OperationBuilder::unchecked() {
  definition_->operations[index_].unchecked = true;
  return *this;
}

OperationBuilder OperationBuilder::blocking() {
  definition_->operations[index_].blocking = true;
  return *this;
}

OperationBuilder OperationBuilder::no_effect() {
  definition_->operations[index_].no_effect = true;
  return *this;
}

OperationBuilder OperationBuilder::weight(int share) {
  definition_->operations[index_].weight = share;
  return *this;
}

}  // namespace linsift
