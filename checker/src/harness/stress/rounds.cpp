#include "stress/rounds.h"

#include <array>
#include <system_error>
#include <utility>

#include "execution/engine.h"
#include "latch/latch_driver.h"
#include "latch/stamper.h"
#include "scenario/context.h"
#include "scenario/judge.h"
#include "stress/faults.h"
#include "workers/message.h"

namespace linsift::checker::real {
namespace {

constexpr auto kRelaxed = std::memory_order_relaxed;

template <class Code>
void guarded(Code code) {
  try {
    code();
  } catch (...) {
    fail_worker(FailureKind::kException, current_exception_text());
  }
}

void run_hooks(const Routines& hooks, void* object) {
  guarded([&] {
    for (const auto& hook : hooks) hook->run(object);
  });
}

// Runs one thread's operations.
class alignas(64) Lane final : public detail::Invocation {
 public:
  void begin() override { stamper_.call(slot_->call); }
  void end() override { ret_ = stamper_.ret(); }
  void keep(const Value& value) override { *result = value; }

  void perform(detail::Body& body, void* object, const Action& action, Slot& slot, Observed& seen) {
    slot_ = &slot;
    args = action.args.data();
    result = &seen.result;
    guarded([&] { body.invoke(object, *this); });
    seen.call = slot.call.load(kRelaxed);
    seen.ret = ret_;
    slot.set_result(seen.result);
    slot.ret.store(ret_, std::memory_order_release);
  }

 private:
  scheduler::Stamper stamper_;
  Slot* slot_ = nullptr;
  std::int64_t ret_ = 0;
};

class Untimed final : public detail::Invocation {
 public:
  void begin() override {}
  void end() override {}
  void keep(const Value& value) override { *result = value; }
};

class Rounds final : scheduler::RoundWork {
 public:
  Rounds(const Definition& definition, const Board& board, Channel& parent)
      : definition_(definition),
        board_(board),
        parent_(parent),
        judge_(definition, [this](const Actions& actions) { return run_alone(actions); }) {}

  Reply run_batch(const Batch& batch) {
    reply_ = {};
    for (std::size_t i = 0; i < batch.trials.size(); ++i) {
      board_->trial.store(i, kRelaxed);
      if (!run_trial(batch.trials[i], batch.counting)) break;
    }
    if (engine_ != nullptr) reply_.suppressed_races = engine_->suppressed_races();
    enter(Phase::kIdle);
    return std::move(reply_);
  }

 private:
  // Whether the batch goes on.
  bool run_trial(const Trial& trial, bool counting) {
    scenario_ = &trial.scenario;
    const int columns = static_cast<int>(scenario_->columns.size());
    try {
      driver_.reserve(columns);
    } catch (const std::system_error& error) {
      reply_.broken = std::string("cannot start a thread: ") + error.what();
      return false;
    }
    firsts_ = {scenario_->before.size()};
    for (const Actions& column : scenario_->columns)
      firsts_.push_back(firsts_.back() + column.size());
    observed_.resize(scenario_->size());

    for (std::uint64_t round = 0; round < trial.rounds; ++round) {
      if (board_->stop.load(kRelaxed)) return false;
      execute(columns, trial.seed + round);
      collect_observations(&reply_.outcomes);
      const std::optional<FailureKind> failure = assess();
      if (!reply_.error.empty()) return false;
      board_->rounds.store(++board_->tally.rounds, kRelaxed);
      if (!failure) continue;
      ++board_->tally.failures;
      if (!counting || *failure != FailureKind::kNotLinearizable) return false;
    }
    return true;
  }

  void execute(int columns, std::uint64_t seed) {
    parent_.beat();
    become_thread(0);
    if (definition_.is_program()) {
      enter(Phase::kOperations);
      return guarded([&] { definition_.program->run(nullptr); });
    }
    for (std::size_t number = 0; number < observed_.size(); ++number) {
      observed_[number].result = nullptr;
      board_.slot(number).call.store(0, kRelaxed);
      board_.slot(number).ret.store(0, kRelaxed);
    }
    enter(Phase::kFactory);
    const detail::Instance instance = make();
    object_ = instance.object;
    enter(Phase::kOperations);
    run_hooks(definition_.on_thread_start, object_);
    perform(scenario_->before, 0, 0, nullptr);
    check_invariants(0);
    driver_.round(columns, seed, *this);
    check_invariants(1);
    perform(scenario_->after, 0, firsts_.back(), nullptr);
    check_invariants(2);
    run_hooks(definition_.on_thread_end, object_);
    enter(Phase::kDestructor);
    guarded([&] { definition_.factory->destroy(instance); });
  }

  void arrive(int column) override {
    become_thread(column);
    run_hooks(definition_.on_thread_start, object_);
    // What the first operation needs of ours comes into this core's cache now. Each miss after the
    // latch would hold the thread back for longer than most races last.
    const std::size_t first = firsts_[column - 1];
    board_.slot(first).call.store(0, kRelaxed);
    __builtin_prefetch(&observed_[first]);
    __builtin_prefetch(&lanes_[column], 1);
    __builtin_prefetch(&board_->pulses[column], 1);
    __builtin_prefetch(scenario_->columns[column - 1].data());
    __builtin_prefetch(&object_);
  }

  void run(int column, Random& random) override {
    // In half of the rounds the operations follow each other as closely as they can.
    perform(scenario_->columns[column - 1], column, firsts_[column - 1],
            random.below(2) == 0 ? &random : nullptr);
    run_hooks(definition_.on_thread_end, object_);
  }

  void perform(const Actions& part, int thread, std::size_t number, Random* pauses) {
    std::atomic<std::uint64_t>& pulse = board_->pulses[thread].operations;
    for (const Action& action : part) {
      if (pauses != nullptr && &action != part.data()) scheduler::jitter(*pauses);
      lanes_[thread].perform(*definition_.operations[action.operation].body, object_, action,
                             board_.slot(number), observed_[number]);
      pulse.store(pulse.load(kRelaxed) + 1, kRelaxed);
      ++number;
    }
  }

  detail::Instance make() {
    detail::Instance instance;
    guarded([&] { instance = definition_.factory->make(); });
    if (instance.object == nullptr) fail_worker(FailureKind::kCrash, "the factory returned null");
    return instance;
  }

  void check_invariants(int part) {
    const Routines& invariants = definition_.invariants;
    if (invariants.empty()) return;
    enter(Phase::kInvariant);
    guarded([&] {
      for (std::size_t i = 0; i < invariants.size(); ++i) {
        if (invariants[i]->run(object_)) continue;
        fail_worker(FailureKind::kInvariant, invariant_text(i, invariants.size(), part));
      }
    });
    enter(Phase::kOperations);
  }

  // Judges the round that has just run, and keeps the first failure.
  std::optional<FailureKind> assess() {
    if (std::optional<scheduler::Trace> race = engine_ ? engine_->take_real_race() : std::nullopt) {
      reply_.failure = failure_of(FailureKind::kDataRace);
      reply_.failure->trace = std::move(race);
      return FailureKind::kDataRace;
    }
    if (definition_.is_program()) return std::nullopt;
    if (any_overlap(*scenario_, observed_)) ++board_->tally.overlapped;

    enter(Phase::kModel);
    // A long history has a budget of its own. A short one's model must answer like any other code.
    parent_.rest(observed_.size() > kMaxActions);
    build_history(definition_, *scenario_, observed_, false, history_);
    const absl::StatusOr<Ruling> ruling = judge_.rule(history_);
    std::optional<FailureKind> kind;
    if (!ruling.ok()) {
      reply_.error = std::string(ruling.status().message());
    } else if (*ruling == Ruling::kUndecided) {
      ++board_->tally.undecided;
      reply_.undecided = judge_.reason();
    } else if (*ruling != Ruling::kLegal) {
      kind = FailureKind::kNotLinearizable;
      if (!reply_.failure) reply_.failure = failure_of(*kind);
      if (!definition_.model && !reply_.failure->explanation) {
        reply_.failure->explanation = judge_.explain(reply_.failure->shrunk.history);
      }
    }
    parent_.rest(false);
    collect_observations(nullptr);
    return kind;
  }

  Failure failure_of(FailureKind kind) const {
    Failure failure;
    failure.kind = kind;
    failure.shrunk = evidence_of(definition_, *scenario_, observed_, false);
    return failure;
  }

  std::vector<Value> run_alone(const Actions& actions) {
    enter(Phase::kAlone);
    std::vector<Value> results(actions.size());
    const detail::Instance instance = make();
    run_hooks(definition_.on_thread_start, instance.object);
    Untimed invocation;
    for (std::size_t i = 0; i < actions.size(); ++i) {
      invocation.args = actions[i].args.data();
      invocation.result = &results[i];
      detail::Body& body = *definition_.operations[actions[i].operation].body;
      guarded([&] { body.invoke(instance.object, invocation); });
      parent_.beat();
    }
    run_hooks(definition_.on_thread_end, instance.object);
    guarded([&] { definition_.factory->destroy(instance); });
    enter(Phase::kModel);
    return results;
  }

  void enter(Phase phase) { board_->phase.store(phase, kRelaxed); }

  std::array<Lane, kMaxThreads + 1> lanes_;
  scheduler::LatchDriver driver_;
  const Definition& definition_;
  const Board& board_;
  Channel& parent_;
  scheduler::Engine* const engine_ = scheduler::engine();
  Judge judge_;
  Reply reply_;

  const Scenario* scenario_ = nullptr;
  std::vector<std::size_t> firsts_;  // The number of each column's first action, then the after's.
  void* object_ = nullptr;
  std::vector<Observed> observed_;
  History history_;
};

}  // namespace

void serve_batches(const Definition& definition, const Board& board, Channel& parent) {
  catch_faults(board->fault);
  Rounds rounds(definition, board, parent);
  for (;;) {
    parent.rest(true);
    const auto batch = unpack<Batch>(parent.receive());
    parent.rest(false);
    const Reply reply = rounds.run_batch(batch);
    parent.rest(true);
    parent.send(pack(reply));
  }
}

}  // namespace linsift::checker::real
