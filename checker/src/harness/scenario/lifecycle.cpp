#include "scenario/lifecycle.h"

#include <utility>

#include "scenario/context.h"

namespace linsift::checker {

void Lifecycle::load(const Scenario& scenario) {
  actions_.clear();
  scenario.for_each([&](const Action& action, int thread) {
    actions_.push_back({&definition_.operations[action.operation], action.args.data(), thread});
  });
  starts_ = {0, scenario.before.size()};
  for (const Actions& column : scenario.columns) starts_.push_back(starts_.back() + column.size());
  starts_.push_back(actions_.size());
  observed_.resize(actions_.size());
}

// fail() comes after the handler has ended, since a thread that fails is never unwound.
template <class Code>
void Lifecycle::guarded(Code code) {
  std::string message;
  try {
    return code();
  } catch (...) {
    leave(Phase::kOperations);
    message = current_exception_text();
  }
  fail(FailureKind::kException, std::move(message));
}

void Lifecycle::set_up() {
  guarded([&] {
    if (definition_.is_program()) {
      run_routine(Phase::kOperations, *definition_.program);
      return;
    }
    enter(Phase::kFactory);
    instance_ = definition_.factory->make();
    leave(Phase::kFactory);
    if (instance_.object == nullptr) fail(FailureKind::kAssertion, "the factory gave null");
    run_hooks(definition_.on_thread_start);
    run_part(0);
    check_invariants("before");
  });
}

void Lifecycle::start_thread() {
  guarded([&] { run_hooks(definition_.on_thread_start); });
}

void Lifecycle::run_thread(int thread) {
  guarded([&] {
    run_part(thread);
    run_hooks(definition_.on_thread_end);
  });
}

void Lifecycle::tear_down() {
  if (definition_.is_program()) return;
  guarded([&] {
    check_invariants("parallel");
    run_part(column_count() + 1);
    check_invariants("after");
    run_hooks(definition_.on_thread_end);
    enter(Phase::kDestructor);
    definition_.factory->destroy(instance_);
    leave(Phase::kDestructor);
  });
}

std::vector<Value> Lifecycle::results() const {
  std::vector<Value> results;
  for (const Observed& seen : observed_) {
    if (seen.ret != 0) results.push_back(seen.result);
  }
  return results;
}

bool Lifecycle::run_routine(Phase phase, detail::Routine& routine) {
  enter(phase);
  const bool holds = routine.run(instance_.object);
  leave(phase);
  return holds;
}

void Lifecycle::run_hooks(const Routines& hooks) {
  for (const auto& hook : hooks) run_routine(Phase::kHook, *hook);
}

void Lifecycle::run_part(int part) {
  for (std::size_t number = starts_[part]; number < starts_[part + 1]; ++number) perform(number);
}

void Lifecycle::check_invariants(const char* part) {
  const Routines& invariants = definition_.invariants;
  for (std::size_t i = 0; invariants_ && i < invariants.size(); ++i) {
    if (run_routine(Phase::kInvariant, *invariants[i])) continue;
    fail(FailureKind::kInvariant,
         (invariants.size() == 1 ? "the invariant" : "invariant " + std::to_string(i + 1)) +
             " is false after the " + part + " part");
  }
}

}  // namespace linsift::checker
