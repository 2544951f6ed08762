// ScenarioWorkload: a scenario or a program, as the engine runs it.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "execution/engine.h"
#include "scenario/definition.h"
#include "scenario/judge.h"
#include "scenario/notation.h"

namespace linsift::checker {

class ScenarioWorkload final : public scheduler::Workload {
 public:
  ScenarioWorkload(const Definition& definition, scheduler::Engine& engine, bool invariants)
      : definition_(definition), engine_(engine), invariants_(invariants) {}

  // The scenario must stay as it is until the next load.
  void load(const Scenario& scenario);

  const scheduler::Execution& run(const scheduler::Settings& settings,
                                  scheduler::Strategy& strategy,
                                  const scheduler::RunOptions& options);

  // The rest is of the last run. There is an entry for every action.
  std::span<const Observed> observed() const { return observed_; }
  // Whether some operation did not return, and nothing was unfinished but blocking operations.
  bool only_waits() const;
  scheduler::TraceRoot root() const;

  struct Call {
    const OperationDefinition* operation = nullptr;
    const Value* args = nullptr;
    int thread = 0;
  };
  std::span<const Call> calls() const { return calls_; }

 private:
  int columns() const override { return static_cast<int>(starts_.size()) - 3; }
  void before() override;
  void column(int thread) override;
  void after() override;

  template <class Work>
  void guarded(Work work);
  void run_part(std::size_t part);
  void run_hooks(const Routines& hooks);
  void check_invariants(int part);

  const Definition& definition_;
  scheduler::Engine& engine_;
  bool invariants_;

  std::vector<Call> calls_;          // By action number.
  std::vector<std::size_t> starts_;  // Of before, each column and after; then the end.
  std::vector<Observed> observed_;
  detail::Instance instance_;
  int in_hooks_ = 0;     // How many threads are.
  std::string message_;  // Here, since a thread that fails is never unwound.
};

}  // namespace linsift::checker
