// Runs the user's code in the order that scenario/definition.h gives, simulating only that code.
#include "explore/workload.h"

#include "scenario/context.h"

namespace linsift::checker {
namespace {

using scheduler::End;
using scheduler::Engine;
using scheduler::Simulated;

class SimulatedInvocation final : public detail::Invocation {
 public:
  explicit SimulatedInvocation(Engine& engine) : engine_(engine) {}

  void begin() override { engine_.begin_operation(number, may_block); }
  void end() override { engine_.end_operation(); }
  void keep(const Value& value) override {
    const Simulated off(engine_, false);
    *result = value;
  }

  int number = 0;
  bool may_block = false;

 private:
  Engine& engine_;
};

}  // namespace

void ScenarioWorkload::load(const Scenario& scenario) {
  calls_.clear();
  scenario.for_each([&](const Action& action, int thread) {
    calls_.push_back({&definition_.operations[action.operation], action.args.data(), thread});
  });
  starts_ = {0, scenario.before.size()};
  for (const Actions& column : scenario.columns) starts_.push_back(starts_.back() + column.size());
  starts_.push_back(calls_.size());
  observed_.resize(calls_.size());
}

const scheduler::Execution& ScenarioWorkload::run(const scheduler::Settings& settings,
                                                  scheduler::Strategy& strategy,
                                                  const scheduler::RunOptions& options) {
  for (Observed& observed : observed_) observed.result = {};
  instance_ = {};
  in_hooks_ = 0;
  const scheduler::Execution& execution = engine_.run(*this, settings, strategy, options);
  for (std::size_t i = 0; i < observed_.size(); ++i) {
    const auto span = i < execution.spans.size() ? execution.spans[i] : scheduler::OperationSpan{};
    observed_[i].call = span.call;
    observed_[i].ret = span.ret;
  }
  return execution;
}

bool ScenarioWorkload::only_waits() const {
  bool waits = false;
  for (std::size_t i = 0; i < calls_.size(); ++i) {
    if (observed_[i].call == 0 || observed_[i].ret != 0) continue;
    if (!calls_[i].operation->blocking) return false;
    waits = true;
  }
  return waits && in_hooks_ == 0;
}

scheduler::TraceRoot ScenarioWorkload::root() const {
  if (definition_.is_program()) return {};
  return {instance_.object, definition_.factory->type_marker};
}

template <class Work>
void ScenarioWorkload::guarded(Work work) {
  try {
    work();
    return;
  } catch (...) {
    engine_.simulate(false);
    message_ = current_exception_text();
  }
  engine_.fail(End::kException, message_);
}

void ScenarioWorkload::before() {
  guarded([&] {
    {
      const Simulated on(engine_, true);
      if (definition_.is_program()) {
        definition_.program->run(nullptr);
        return;
      }
      instance_ = definition_.factory->make();
    }
    if (instance_.object == nullptr) engine_.fail(End::kAssertion, "the factory gave null");
    run_hooks(definition_.on_thread_start);
    run_part(0);
    check_invariants(0);
  });
}

void ScenarioWorkload::column(int thread) {
  guarded([&] {
    run_hooks(definition_.on_thread_start);
    run_part(thread);
    run_hooks(definition_.on_thread_end);
  });
}

void ScenarioWorkload::after() {
  if (definition_.is_program()) return;
  guarded([&] {
    check_invariants(1);
    run_part(columns() + 1);
    check_invariants(2);
    run_hooks(definition_.on_thread_end);
    const Simulated on(engine_, true);
    definition_.factory->destroy(instance_);
  });
}

void ScenarioWorkload::run_part(std::size_t part) {
  SimulatedInvocation invocation(engine_);
  for (std::size_t number = starts_[part]; number < starts_[part + 1]; ++number) {
    const Call& call = calls_[number];
    invocation.number = static_cast<int>(number);
    invocation.may_block = call.operation->blocking;
    invocation.args = call.args;
    invocation.result = &observed_[number].result;
    call.operation->body->invoke(instance_.object, invocation);
  }
}

void ScenarioWorkload::run_hooks(const Routines& hooks) {
  for (const auto& hook : hooks) {
    const Simulated on(engine_, true);
    ++in_hooks_;
    hook->run(instance_.object);
    --in_hooks_;
  }
}

void ScenarioWorkload::check_invariants(int part) {
  const Routines& invariants = definition_.invariants;
  for (std::size_t i = 0; invariants_ && i < invariants.size(); ++i) {
    if (const Simulated on(engine_, true); invariants[i]->run(instance_.object)) continue;
    message_ = invariant_text(i, invariants.size(), part);
    engine_.fail(End::kInvariant, message_);
  }
}

}  // namespace linsift::checker
