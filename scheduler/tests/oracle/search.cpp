// A program as a workload for the engine.
#include "oracle/search.h"

#include "execution/engine.h"
#include "oracle/instrumented/subject.h"

namespace linsift::oracle {
namespace {

using scheduler::End;
using scheduler::engine;

// Far more than any of these programs needs. They keep a search that has gone wrong short.
constexpr std::uint64_t kMostRuns = 200'000;
constexpr std::uint64_t kMostSteps = 5'000'000;
constexpr std::uint64_t kMostStepsOfOneRun = 10'000;

class ProgramWorkload final : public scheduler::Workload {
 public:
  explicit ProgramWorkload(const Program& program)
      : program_(program), answers_(program.threads.size()) {}

  int columns() const override { return static_cast<int>(program_.threads.size()); }

  void before() override {
    // Room is made here, as what a simulated thread allocates is gone when the run ends.
    for (int column = 0; column < columns(); ++column) {
      answers_[column].clear();
      answers_[column].reserve(program_.threads[column].size());
    }
    const scheduler::Simulated simulated(*engine(), true);
    subject_ = make_subject(program_.style);
  }

  void column(int thread) override {
    if (program_.style.operations) {
      engine()->begin_operation(thread - 1, true);
      perform_all(thread - 1);
      engine()->end_operation();
    } else {
      const scheduler::Simulated simulated(*engine(), true);
      perform_all(thread - 1);
    }
  }

  void after() override {
    const scheduler::Simulated simulated(*engine(), true);
    memory_ = memory_of(*subject_);
  }

  std::string outcome_of(const scheduler::Execution& execution) const {
    if (execution.end == End::kFinished) return outcome("finished", answers_, memory_);
    if (execution.end == End::kDeadlock) return outcome("deadlock", answers_, {});
    if (execution.end == End::kLivelock) return outcome("livelock", answers_, {});
    return outcome(execution.message, answers_, {});
  }

 private:
  void perform_all(int column) {
    for (const Instruction& instruction : program_.threads[column]) {
      answers_[column].push_back(perform(*subject_, instruction));
    }
  }

  const Program& program_;
  Subject* subject_ = nullptr;
  std::vector<std::vector<int>> answers_;
  std::array<int, 4> memory_{};
};

}  // namespace

scheduler::ExhaustiveOptions usual_options() {
  scheduler::ExhaustiveOptions options;
  options.settings.heap = scheduler::HeapPolicy::kChoose;
  options.settings.spurious = 0;
  return options;
}

std::set<std::string> searched_outcomes(const Program& program,
                                        const scheduler::ExhaustiveOptions& options) {
  ProgramWorkload workload(program);
  const auto search = scheduler::make_exhaustive(options);
  std::set<std::string> outcomes;
  std::uint64_t steps = 0;
  for (std::uint64_t runs = 0; runs < kMostRuns && steps < kMostSteps && search->start(); ++runs) {
    const scheduler::Execution& execution =
        engine()->run(workload, search->settings(), *search, {});
    if (execution.end != End::kAbandoned) outcomes.insert(workload.outcome_of(execution));
    if (execution.steps > kMostStepsOfOneRun) break;
    search->learn(execution);
    steps += execution.steps;
  }
  if (!search->coverage().complete) outcomes.insert("not complete");
  return outcomes;
}

}  // namespace linsift::oracle
