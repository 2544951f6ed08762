#include "repair/cure.h"

#include <algorithm>
#include <array>
#include <memory>
#include <span>
#include <utility>

#include "explore/fresh_runner.h"
#include "repair/course.h"
#include "strategies/replay.h"
#include "strategies/search.h"
#include "workers/interrupt.h"
#include "workers/message.h"

namespace linsift::checker {
namespace {

using scheduler::AddedFence;
using scheduler::MemoryOrder;
using scheduler::SearchKind;

constexpr std::uint64_t kMostSearches = 24;  // The whole work, in searches of a candidate.
constexpr std::size_t kMostScenariosSearched = 4;
constexpr int kMostExecutionsEach = 3000;  // Of one strategy on one scenario.

class CureSeeker {
 public:
  CureSeeker(const Task& task, std::uint64_t effort, Cure& cure, Channel& parent)
      : task_(task), effort_(effort), cure_(cure), runner_(make_runner(task, parent)) {}

  Cure::Outcome run() {
    while (work_ < kMostSearches * effort_ && !interrupted()) {
      while (cases_.size() < cure_.failures.size()) record(cure_.failures[cases_.size()]);
      bool curable = true;
      while (curable && cure_.studied < cases_.size()) curable = study(cure_.studied++);
      if (!curable) {
        if (!add_fence(cure_.studied - 1)) return Cure::Outcome::kNone;
        continue;
      }
      const Orders orders = cure_.space.least(cure_.demands).value();
      if (std::optional<Sample> failure = find_failure(orders)) {
        cure_.failures.push_back(*std::move(failure));
        continue;
      }
      cure_.changes = cure_.space.changes(orders);
      cure_.executions = passed_;
      return interrupted() ? Cure::Outcome::kUndecided : Cure::Outcome::kFound;
    }
    return Cure::Outcome::kUndecided;
  }

 private:
  // What goes with each of Cure::failures.
  struct Case {
    Course course;
    bool is_race = false;
  };

  void record(const Sample& failure) {
    scheduler::Replay replay(failure.schedule.choices);
    CourseWriter writer(replay);
    runner_->load(failure.scenario);
    const Run& run = runner_->run(failure.schedule.settings, writer, {.sites = true, .race = true});
    cases_.push_back({std::move(writer.course), run.fails_as(FailureKind::kDataRace)});
    cure_.space.add(runner_->diagnostics().sites);
  }

  // The failure's own settings, with these orders and the present fence.
  scheduler::Settings settings_for(std::size_t index, const Orders& orders) {
    runner_->load(cure_.failures[index].scenario);
    scheduler::Settings settings = cure_.failures[index].schedule.settings;
    settings.mutations = cure_.space.changes(orders);
    settings.fence = cure_.fence;
    return settings;
  }

  const Run& execute(const scheduler::Settings& settings, scheduler::Strategy& strategy,
                     const RunRequest& request = {}) {
    const Run& run = runner_->run(settings, strategy, request);
    work_ += run.work;
    passed_ += run.status == RunStatus::kPassed ? 1 : 0;
    return run;
  }

  const Run& follow(std::size_t index, const Orders& orders, bool report = false) {
    CourseReader reader(cases_[index].course);
    return execute(settings_for(index, orders), reader,
                   {.report = report, .race = cases_[index].is_race});
  }

  bool still_fails(std::size_t index, const Orders& orders) {
    return follow(index, orders).status == RunStatus::kFailed;
  }

  // Takes as many of `raises` as leave the execution failing, by halves.
  void grow(std::size_t index, Orders& orders, std::span<const Raise> raises) {
    Orders raised = orders;
    for (const Raise raise : raises) cure_.space.raise(raised, raise);
    if (raised == orders || still_fails(index, raised)) {
      orders = std::move(raised);
    } else if (raises.size() > 1) {
      grow(index, orders, raises.first(raises.size() / 2));
      grow(index, orders, raises.subspan(raises.size() / 2));
    }
  }

  // Adds the failure's demand. False if no orders cure it.
  bool study(std::size_t index) {
    const scheduler::Settings& settings = cure_.failures[index].schedule.settings;
    Orders orders = cure_.space.with(settings.mutations);
    if (settings.fence != cure_.fence && !still_fails(index, orders)) return true;
    grow(index, orders, cure_.space.raises_from(orders));
    Demand demand = cure_.space.raises_from(orders);
    if (demand.empty()) return false;
    cure_.demands.push_back(std::move(demand));
    return true;
  }

  std::optional<Sample> find_failure(const Orders& orders) {
    std::optional<Sample> found;
    const auto fails = [&](std::size_t index, const Run& run) {
      if (run.status != RunStatus::kFailed) return false;
      const std::vector<scheduler::Choice> choices = run.execution->choices;
      found = {cure_.failures[index].scenario, {settings_for(index, orders), choices}};
      return true;
    };
    passed_ = 0;
    std::vector<std::size_t> distinct;  // The latest failure of each scenario.
    for (std::size_t index = cases_.size(); index-- > 0;) {
      if (fails(index, follow(index, orders))) return found;
      const auto same = [&](std::size_t other) {
        return cure_.failures[other].scenario == cure_.failures[index].scenario;
      };
      if (distinct.size() < kMostScenariosSearched && std::ranges::none_of(distinct, same)) {
        distinct.push_back(index);
      }
    }

    constexpr std::array kKinds = {SearchKind::kDepthFirst, SearchKind::kPos, SearchKind::kPct};
    const std::uint64_t share = effort_ / (distinct.size() * (kKinds.size() + 1));
    for (const std::size_t index : distinct) {
      const scheduler::Settings settings = settings_for(index, orders);
      // A stray course would not keep to a bound on preemptions.
      std::uint64_t end = task_.options.preemptions ? 0 : work_ + share;
      for (int i = 0; i < kMostExecutionsEach && work_ < end; ++i) {
        CourseReader reader(cases_[index].course, &random_);
        if (fails(index, execute(settings, reader))) return found;
      }
      for (const SearchKind kind : kKinds) {
        const auto search = make_search(kind, random_.next(), task_.options.preemptions);
        end = work_ + share;
        for (int i = 0; i < kMostExecutionsEach && work_ < end && search->start(); ++i) {
          const Run& run = execute(settings, *search);
          search->learn(*run.execution);
          if (fails(index, run)) return found;
        }
      }
    }
    return std::nullopt;
  }

  // With every order seq_cst, a fence can still order the standard library's own atomics. The
  // weakest kinds come first, each beside every line at which the failure has an atomic operation.
  bool add_fence(std::size_t index) {
    const Orders strongest = cure_.space.strongest();
    if (cure_.fence) cure_.spent_fences.push_back(*std::exchange(cure_.fence, std::nullopt));
    const Run& run = follow(index, strongest, true);
    if (run.status != RunStatus::kFailed) return give_up(index);
    cure_.kind = run.kind;
    cure_.reordered = run.execution->reorderings != 0;
    if (!cure_.reordered && run.kind != FailureKind::kDataRace) return give_up(index);

    std::vector<scheduler::SourceLine> lines;
    const scheduler::Trace trace = runner_->failure().trace.value_or(scheduler::Trace());
    for (const scheduler::Event& event : trace.events) {
      if (!is_atomic(event.kind) || event.frames.empty()) continue;
      const scheduler::SourceLine& line = event.frames[0].source;
      if (!line.file.empty() && std::ranges::count(lines, line) == 0) lines.push_back(line);
    }
    for (const auto& [order, after] : {std::pair(MemoryOrder::kAcquire, true),
                                       {MemoryOrder::kRelease, false},
                                       {MemoryOrder::kSeqCst, true},
                                       {MemoryOrder::kSeqCst, false}}) {
      for (const scheduler::SourceLine& line : lines) {
        cure_.fence = AddedFence{line.file, line.line, order, after};
        if (std::ranges::count(cure_.spent_fences, *cure_.fence) > 0 || find_failure(strongest)) {
          continue;
        }
        cure_.demands.clear();
        cure_.studied = 0;
        return true;
      }
    }
    return give_up(index);
  }

  bool give_up(std::size_t index) {
    cure_.fence.reset();
    cure_.failures.resize(index + 1);
    return false;
  }

  const Task& task_;
  std::uint64_t effort_;
  Cure& cure_;
  std::unique_ptr<Runner> runner_;
  std::vector<Case> cases_;
  Random random_{0};
  std::uint64_t work_ = 0;
  std::uint64_t passed_ = 0;  // Of the candidate being searched.
};

}  // namespace

void seek_cure(const Task& task, std::uint64_t effort, Cure& cure) {
  WorkerOptions options = runner_worker_options(task);
  options.quiet = true;
  const auto work = [&](Channel& parent) {
    cure.outcome = CureSeeker(task, effort, cure, parent).run();
    parent.send(pack(cure));
  };
  cure.outcome = Cure::Outcome::kUndecided;
  const auto worker = Worker::start(work, options);
  if (!worker.ok()) return;
  const WorkerEvent event = Worker::wait(*worker);
  if (event.kind == WorkerEvent::Kind::kMessage) cure = unpack<Cure>(event.text);
}

}  // namespace linsift::checker
