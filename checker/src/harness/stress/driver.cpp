#include "stress/driver.h"

#include <algorithm>
#include <array>
#include <system_error>
#include <utility>

#include "campaign/policy.h"
#include "latch/latch_driver.h"
#include "latch/stamper.h"
#include "scenario/context.h"
#include "scenario/judge.h"
#include "stress/board.h"
#include "stress/faults.h"
#include "text/escape.h"

namespace linsift::checker {
namespace {

constexpr auto kRelaxed = std::memory_order_relaxed;

// Times one thread's operations.
struct alignas(64) Lane final : detail::Invocation {
  void begin() override { stamper.call(slot->call); }
  void end() override { ret = stamper.ret(); }
  void keep(const Value& value) override { *result = value; }

  scheduler::Stamper stamper;
  Slot* slot = nullptr;
  std::int64_t ret = 0;
  Random* pauses = nullptr;  // Between its operations, if there are to be any.
};

// The container as its own specification, on this thread alone.
class Alone final : Lifecycle, detail::Invocation {
 public:
  Alone(const Definition& definition, Channel& parent)
      : Lifecycle(definition, false), parent_(parent) {}

  std::vector<Value> run(const Actions& actions) {
    const Scenario scenario{actions, {}, {}};
    load(scenario);
    reset();
    set_up();
    tear_down();
    return results();
  }

 private:
  void begin() override {}
  void end() override {}
  void keep(const Value& value) override { *result = value; }
  void perform(std::size_t number) override {
    invoke(number, *this);
    observed_[number].ret = 1;
    parent_.beat();
  }
  void fail(FailureKind kind, std::string message) override { fail_worker(kind, message); }

  Channel& parent_;
};

class Rounds final : Lifecycle, scheduler::RoundWork {
 public:
  Rounds(const Task& task, const Board& board, Job& job, bool counting)
      : Lifecycle(task.definition, true),
        options_(task.options),
        board_(board),
        job_(job),
        tally_(job.tally()),
        counting_(counting),
        alone_(definition_, job.channel()),
        judge_(definition_, [this](const Actions& actions) { return run_alone(actions); }) {}

  void run_units() {
    for (;;) {
      set_phase(Phase::kIdle);
      job_.channel().rest(options_.long_run.has_value());  // Its scenario takes seconds to make.
      const Unit* const unit = job_.next();
      job_.channel().rest(unit == nullptr);
      if (unit == nullptr) break;
      run_unit(*unit);
    }
    job_.send(Diagnostics::of_this_process(false));
  }

 private:
  void run_unit(const Unit& unit) {
    scenario_ = &unit.scenario;
    load(unit.scenario);
    try {
      latch_.reserve(column_count());
    } catch (const std::system_error& error) {
      tally_.limits.push_back(
          {"worker-lost", std::string("cannot start a thread: ") + error.what()});
      tally_.stop = {Stop::Why::kLimit};
    }
    for (std::uint64_t& round = tally_.counts.work;
         round < unit.executions && !tally_.stop && tally_.limits.empty() && job_.goes_on();
         ++round) {
      execute(unit.seed + round);
      collect_observations(&tally_.outcomes);
      assess();
      job_.look_at_clock();
    }
  }

  void execute(std::uint64_t seed) {
    job_.channel().beat();
    become_thread(0);
    reset();
    for (std::size_t number = 0; number < observed_.size(); ++number) {
      board_.slot(number).call.store(0, kRelaxed);
      board_.slot(number).ret.store(0, kRelaxed);
    }
    set_up();
    latch_.round(column_count(), seed, *this);
    tear_down();
  }

  void arrive(int column) override {
    become_thread(column);
    start_thread();
    // What the first operation needs of ours comes into this core's cache now. Each miss after the
    // latch would hold the thread back for longer than most races last.
    const std::size_t first = starts_[column];
    board_.slot(first).call.store(0, kRelaxed);
    __builtin_prefetch(&observed_[first]);
    __builtin_prefetch(&actions_[first]);
    __builtin_prefetch(&lanes_[column], 1);
    __builtin_prefetch(&board_->pulses[column], 1);
    __builtin_prefetch(&instance_);
  }

  void run(int column, Random& random) override {
    // In half of the rounds the operations follow each other as closely as they can.
    lanes_[column].pauses = random.below(2) == 0 ? &random : nullptr;
    run_thread(column);
  }

  void perform(std::size_t number) override {
    const int thread = actions_[number].thread;
    Lane& lane = lanes_[thread];
    if (lane.pauses != nullptr && number != starts_[thread]) scheduler::jitter(*lane.pauses);
    Slot& slot = *(lane.slot = &board_.slot(number));
    invoke(number, lane);
    Observed& seen = observed_[number];
    seen.call = slot.call.load(kRelaxed);
    seen.ret = lane.ret;
    slot.set_result(seen.result);
    slot.ret.store(lane.ret, std::memory_order_release);
    std::atomic<std::uint64_t>& pulse = board_->pulses[thread].operations;
    pulse.store(pulse.load(kRelaxed) + 1, kRelaxed);
  }

  // Hooks run on every thread, and the phase is that of thread 0.
  void enter(Phase phase) override {
    if (phase != Phase::kHook) set_phase(phase);
  }
  void leave(Phase phase) override {
    if (phase != Phase::kHook && phase != Phase::kOperations) set_phase(Phase::kOperations);
  }
  void set_phase(Phase phase) { board_->phase.store(phase, kRelaxed); }
  void fail(FailureKind kind, std::string message) override { fail_worker(kind, message); }

  // Judges the round that has just run.
  void assess() {
    if (std::optional<scheduler::Trace> race = engine_ ? engine_->take_real_race() : std::nullopt) {
      count_failure(FailureKind::kDataRace);
      tally_.stop->failure.trace = std::move(race);
      return;
    }
    if (definition_.is_program()) return job_.count();
    if (any_overlap(*scenario_, observed_)) ++tally_.counts.overlapped;

    set_phase(Phase::kModel);
    // A long history has a budget of its own. A short one's model must answer like any other code.
    job_.channel().rest(observed_.size() > kMaxActions);
    build_history(definition_, *scenario_, observed_, false, history_);
    const absl::StatusOr<Ruling> ruling = judge_.rule(history_);
    if (!ruling.ok()) {
      tally_.stop = {Stop::Why::kBadInput, std::string(ruling.status().message())};
    } else if (*ruling == Ruling::kUndecided) {
      const LimitHit& hit = tally_.limits.emplace_back(LimitHit{"undecided", judge_.reason()});
      if (effect_of(hit, options_) >= scheduler::Effect::kInconclusive) ++tally_.counts.unchecked;
    } else if (*ruling == Ruling::kLegal) {
      job_.count();
    } else {
      count_failure(FailureKind::kNotLinearizable);
    }
    job_.channel().rest(false);
    collect_observations(nullptr);
  }

  void count_failure(FailureKind kind) {
    job_.count();
    const bool illegal = kind == FailureKind::kNotLinearizable;
    if (counting_ && illegal) {
      ++tally_.counts.failures;
      return;
    }
    Failure& failure = tally_.stop.emplace().failure;
    failure.kind = kind;
    failure.shrunk = evidence_of(definition_, *scenario_, observed_, false);
    if (illegal && !definition_.model) failure.explanation = judge_.explain(failure.shrunk.history);
  }

  std::vector<Value> run_alone(const Actions& actions) {
    set_phase(Phase::kAlone);
    std::vector<Value> results = alone_.run(actions);
    set_phase(Phase::kModel);
    return results;
  }

  std::array<Lane, kMaxColumns + 1> lanes_;
  scheduler::LatchDriver latch_;
  const Options& options_;
  const Board& board_;
  Job& job_;
  Tally& tally_;
  bool counting_;
  scheduler::Engine* const engine_ = scheduler::engine();
  Alone alone_;
  Judge judge_;
  const Scenario* scenario_ = nullptr;
  History history_;
};

class RealDriver final : public Driver {
 public:
  RealDriver(const Task& task, Plan& plan, const RoundOptions& options)
      : task_(task), plan_(plan), options_(options) {
    const std::size_t actions = std::max(kMaxActions, task.options.long_run.value_or(0));
    for (int job = 0; job < task.options.jobs; ++job) boards_.emplace_back(actions);
  }

  WorkerOptions worker_options(std::size_t number) override {
    return {.hang_timeout = task_.options.hang_timeout,
            .progress = [&board = boards_[number]] { return board.progress(); },
            .quiet = options_.quiet};
  }

  void work(std::size_t number, Job& job) override {
    catch_faults(boards_[number]->fault);
    Rounds(task_, boards_[number], job, options_.counting).run_units();
  }

  void explain_loss(const WorkerEvent& end, Tally& tally) override {
    const Board& board = boards_[end.worker];
    const WorkerFault& fault = board->fault;
    const bool in_model = board->phase == Phase::kModel && fault.thread <= 0;
    const std::string cause = histories::printable(fault.cause(end));
    tally.stop = {Stop::Why::kLimit, "a worker was ended by " + cause};
    if (in_model) tally.stop->message = "checking a history against the model ended in " + cause;

    if (in_model && end.kind == WorkerEvent::Kind::kCrashed) {
      tally.stop->why = Stop::Why::kBadInput;
    } else if (in_model || board->phase == Phase::kIdle ||
               (end.kind == WorkerEvent::Kind::kKilled && !fault.recorded)) {
      tally.limits.push_back({"worker-lost", tally.stop->message});
    } else {
      Unit unit;
      plan_.fetch(tally.unit, unit);
      tally.stop = {.why = Stop::Why::kFailure,
                    .failure = board.post_mortem(task_, unit.scenario, end)};
      ++tally.counts.executions;
    }
  }

 private:
  const Task& task_;
  Plan& plan_;
  const RoundOptions& options_;
  std::vector<Board> boards_;
};

}  // namespace

std::optional<Tally> run_rounds(const Task& task, Plan& plan, const Quota& quota,
                                const RoundOptions& options, Totals& totals) {
  RealDriver driver(task, plan, options);
  std::optional<Tally> stopped = run_campaign(task, driver, plan, quota, options.activity, totals);
  if (stopped) totals.add(*stopped);
  return stopped;
}

}  // namespace linsift::checker
