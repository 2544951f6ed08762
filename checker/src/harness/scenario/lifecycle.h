// Lifecycle: the order in which every driver runs the user's code for one scenario.
//
//   set_up()         on thread 0: factory, on_thread_start, the before part, invariants
//   start_thread()   on each of threads 1 to N: on_thread_start
//   run_thread(n)    then its column, on_thread_end
//   tear_down()      on thread 0: invariants, the after part, invariants, on_thread_end, destructor
//
// A program is all run by set_up(). A driver supplies the threads, and times each operation.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "results/failure.h"
#include "scenario/definition.h"

namespace linsift::checker {

// Which of the user's code runs. A program counts as kOperations.
enum class Phase : std::uint8_t {
  kIdle,
  kFactory,
  kHook,
  kOperations,
  kInvariant,
  kDestructor,
  kModel,
  kAlone,  // The container, as its own specification.
};

class Lifecycle {
 public:
  struct BoundAction {
    const OperationDefinition* operation = nullptr;
    const Value* args = nullptr;
    int thread = 0;
  };

  // The scenario must stay as it is until the next load.
  void load(const Scenario& scenario);

  void set_up();
  void start_thread();
  void run_thread(int thread);
  void tear_down();

  // By action number. What was observed is of the last run.
  std::span<const BoundAction> actions() const { return actions_; }
  std::span<const Observed> observed() const { return observed_; }
  // The results of those that returned.
  std::vector<Value> results() const;

 protected:
  Lifecycle(const Definition& definition, bool invariants)
      : definition_(definition), invariants_(invariants) {}
  ~Lifecycle() = default;

  // Around all of the user's code but operations. After an exception comes leave(kOperations).
  virtual void enter(Phase /*phase*/) {}
  virtual void leave(Phase /*phase*/) {}
  // Calls invoke() for the action.
  virtual void perform(std::size_t number) = 0;
  // Ends the execution, and does not return.
  virtual void fail(FailureKind kind, std::string message) = 0;

  // Before each run, which leaves out so many actions.
  void reset(std::size_t skipped = 0) {
    for (Observed& seen : std::span(observed_).subspan(skipped)) seen = {};
    instance_ = {};
  }
  void invoke(std::size_t number, detail::Invocation& invocation) {
    invocation.args = actions_[number].args;
    invocation.result = &observed_[number].result;
    actions_[number].operation->body->invoke(instance_.object, invocation);
  }
  int column_count() const { return static_cast<int>(starts_.size()) - 3; }

  const Definition& definition_;
  std::vector<BoundAction> actions_;
  std::vector<std::size_t> starts_;  // Of before, each column and after; then the end.
  std::vector<Observed> observed_;
  detail::Instance instance_;

 private:
  template <class Code>
  void guarded(Code code);
  bool run_routine(Phase phase, detail::Routine& routine);
  void run_hooks(const Routines& hooks);
  void run_part(int part);
  void check_invariants(const char* part);

  bool invariants_;
};

}  // namespace linsift::checker
