// Turns how an execution ended, and what its operations answered, into a verdict.
#include "explore/direct_runner.h"

#include <algorithm>
#include <bit>
#include <filesystem>
#include <functional>
#include <span>
#include <tuple>

#include "absl/strings/str_cat.h"
#include "explore/digest.h"
#include "explore/symptoms.h"
#include "scenario/context.h"
#include "scenario/notation.h"
#include "strategies/replay.h"
#include "text/escape.h"
#include "values/precedence.h"

namespace linsift::checker {
namespace {

using scheduler::End;

constexpr std::uint64_t kWorkOfARun = 30;
constexpr std::uint64_t kWorkOfJudging = 8;           // For each operation.
constexpr std::uint64_t kWorkOfAKnownFailure = 4000;  // Of telling that it is one.
constexpr std::uint64_t kSlownessOfRaces = 8;
constexpr std::size_t kFramesOfALoop = 3;

std::uint64_t work_of(const scheduler::Execution& execution, bool races) {
  return (kWorkOfARun + execution.steps + execution.accesses + execution.bulk / 4) *
         (races ? kSlownessOfRaces : 1);
}

}  // namespace

DirectRunner::DirectRunner(const Definition& definition, Channel* channel)
    : definition_(definition),
      channel_(channel),
      engine_(*scheduler::engine()),
      workload_(definition, engine_, true, channel),
      judge_(definition, [this](const Actions& actions) { return run_alone(actions); }),
      alone_(definition, engine_, false) {
  workload_.load(scenario_);
  cache_.reset(0);
}

void DirectRunner::load(const Scenario& scenario) {
  if (scenario == scenario_) return;
  scenario_ = scenario;
  workload_.load(scenario_);
  cache_.reset(scenario_.size());
  lenient_passes_.clear();
  checkpoint_.reset();
  cannot_resume_ = false;
}

const Run& DirectRunner::run(const scheduler::Settings& settings, scheduler::Strategy& strategy,
                             const RunRequest& request) {
  if (request.resume && !cannot_resume_) {
    resume_and_judge(settings, strategy, request);
  } else {
    run_and_judge(settings, strategy, request);
  }
  if (run_.status == RunStatus::kFailed && !definition_.known_failures.empty() &&
      is_known_failure(settings)) {
    run_.status = RunStatus::kPassed;
    run_.work += kWorkOfAKnownFailure;
  }
  return run_;
}

// A checkpoint lacks what the kernel holds. So the first execution that resumes from it, and any
// that does not pass, is run again from the start, and that run is what counts.
void DirectRunner::resume_and_judge(const scheduler::Settings& settings,
                                    scheduler::Strategy& strategy, const RunRequest& request) {
  if ((!checkpoint_ || checkpoint_->settings != settings) && !save_checkpoint(settings, request)) {
    return run_and_judge(settings, strategy, request);
  }
  run_and_judge(settings, strategy, request, true);
  if (checkpoint_->compared && run_.status == RunStatus::kPassed) return;

  const scheduler::Execution resumed = *run_.execution;
  const auto [status, fingerprint, work] = std::tuple(run_.status, run_.fingerprint, run_.work);
  Checkpoint checkpoint = *checkpoint_;
  scheduler::LenientReplay again(resumed.choices);
  run_and_judge(settings, again, {.sites = request.sites});
  run_.work += work + checkpoint.work;
  run_.execution = &(kept_ = *run_.execution);
  kept_.features = resumed.features;
  cannot_resume_ = run_.status != status || run_.fingerprint != fingerprint;
  checkpoint.compared = true;
  if (!cannot_resume_) checkpoint_ = std::move(checkpoint);
}

bool DirectRunner::save_checkpoint(const scheduler::Settings& settings, const RunRequest& request) {
  if (channel_ != nullptr) channel_->beat();
  scheduler::LenientReplay undisturbed({});
  const scheduler::Execution& execution = workload_.run(
      settings, undisturbed, {.note_sites = request.sites, .start = scheduler::Start::kSave});
  collect_observations(nullptr);
  cache_.reset(scenario_.size());
  checkpoint_.reset();
  cannot_resume_ = !execution.saved;
  if (cannot_resume_) return false;
  checkpoint_ = {settings, work_of(execution, false),
                 hash_of_results(0, 0, scenario_.before.size())};
  return true;
}

std::uint64_t DirectRunner::hash_of_results(std::uint64_t hash, std::size_t begin,
                                            std::size_t end) const {
  for (const Observed& observed : workload_.observed().first(end).subspan(begin)) {
    hash = std::rotl(hash, 7) + observed.result.hash();
  }
  return hash;
}

bool DirectRunner::is_known_failure(const scheduler::Settings& settings) {
  const FailureKind kind = run_.kind;
  if (std::ranges::count(definition_.known_failures, kind, &Symptom::kind) == 0) return false;
  if (symptom_needs_trace(kind) && !trace_) {
    const std::vector<scheduler::Choice> choices = run_.execution->choices;
    scheduler::Replay again(choices);
    run_and_judge(settings, again, {.report = true, .race = kind == FailureKind::kDataRace});
    if (run_.status != RunStatus::kFailed) return false;
  }
  const bool judged = history_made_;
  Failure found = failure();
  history_made_ = judged;
  if (kind == FailureKind::kNotLinearizable && !found.explanation)
    found.explanation = judge_.explain(history_);
  return is_known(symptom_of(found), definition_.known_failures);
}

void DirectRunner::run_and_judge(const scheduler::Settings& settings, scheduler::Strategy& strategy,
                                 const RunRequest& request, bool resumes) {
  if (channel_ != nullptr) channel_->beat();
  // Any other run overwrites what the before part answered.
  if (!resumes) checkpoint_.reset();
  skipped_ = resumes ? scenario_.before.size() : 0;
  noted_sites_ |= request.sites;
  const scheduler::RunOptions options{
      .trace = request.steps || request.report,
      .note_sites = request.sites,
      .every_race = request.race,
      .break_at = request.break_at,
      .watch = request.watch,
      .start = resumes ? scheduler::Start::kResume : scheduler::Start::kWhole};
  const scheduler::Execution& execution = workload_.run(settings, strategy, options);
  run_.execution = &execution;
  run_.status = RunStatus::kPassed;
  run_.work = work_of(execution, engine_.detects_races());
  if (resumes) run_.work -= std::min(run_.work, checkpoint_->work);
  if (definition_.unchanged) run_.work += definition_.unchanged->overhead;
  run_.message.clear();
  if (!run_.outcomes.empty()) run_.outcomes.clear();
  collect_observations(&run_.outcomes);
  history_made_ = false;
  run_.stale_results = false;
  lenient_ = settings.lenient;

  std::uint64_t fingerprint = execution.fingerprint;
  const auto mix = [&](std::uint64_t word) { fingerprint = std::rotl(fingerprint, 7) + word; };
  mix(hash_of_results(resumes ? checkpoint_->results : 0, skipped_, workload_.observed().size()));
  for (const auto& [text, count] : run_.outcomes) mix(std::hash<std::string>{}(text) + count);
  run_.fingerprint = fingerprint;

  trace_.reset();
  if (request.report && execution.end != End::kAbandoned) {
    rest(true);
    trace_ = engine_.describe(workload_.root());
    rest(false);
  }
  if (lenient_ && (execution.limits.has("unordered-plain-write") ||
                   execution.limits.has("too-many-for-weak"))) {
    run_.status = RunStatus::kExcused;
  } else if (execution.end != End::kFinished) {
    judge_end();
  } else if (!workload_.actions().empty() && !has_known_witness()) {
    make_history(false);
    judge_history();
    if (run_.status == RunStatus::kPassed && !run_.stale_results) cache_.add(judge_.witness());
  }
}

void DirectRunner::judge_end() {
  const End end = run_.execution->end;
  const bool stalled = end == End::kDeadlock || end == End::kLivelock || end == End::kStepLimit;
  const bool waits = stalled && workload_.only_waits();
  if (waits) {
    make_history(true);
    judge_history();
  }
  if (end == End::kStepLimit) {
    // One that was cut off may have been about to return, so it is never held against the code.
    if (waits && run_.status == RunStatus::kPassed)
      return leave_unchecked("waiting-at-step-limit", "");
    leave_unchecked("step-limit", run_.execution->message + whereabouts());
  } else if (end == End::kUnsupported) {
    const bool began = run_.execution->threads > 0;
    leave_unchecked(run_.execution->obstacle,
                    run_.execution->message + (began ? whereabouts() : ""));
  } else if (end == End::kAbandoned) {
    run_.status = RunStatus::kAbandoned;
  } else if (!waits) {
    fail(end, run_.execution->message);
  }
}

// Of the thread that was running when the execution was cut off.
std::string DirectRunner::whereabouts() {
  rest(true);
  const scheduler::Frames frames = trace_ ? trace_->failure : engine_.describe({}).failure;
  rest(false);
  std::string text = absl::StrCat(", with thread ", run_.execution->thread);
  const char* lead = " in ";
  for (const scheduler::Frame& frame :
       std::span(frames).first(std::min(frames.size(), kFramesOfALoop))) {
    const std::string file = std::filesystem::path(frame.source.file).filename();
    absl::StrAppend(&text, std::exchange(lead, ", from "), frame.function,
                    file.empty() ? "" : absl::StrCat(" (", file, ":", frame.source.line, ")"));
  }
  constexpr std::size_t kLongestQuoted = 64;  // Operations. The saved schedule has any other.
  if (!definition_.is_program() && scenario_.size() <= kLongestQuoted)
    absl::StrAppend(&text, " of `", to_text(definition_, scenario_), "`");
  return histories::printable(text);
}

void DirectRunner::judge_history() {
  if (!definition_.model) run_.execution = &(kept_ = *run_.execution);
  run_.work += kWorkOfJudging * history_.operations.size();
  const absl::StatusOr<Ruling> ruling = judge_.rule(history_);
  if (!ruling.ok()) {
    run_.status = RunStatus::kBadInput;
    run_.message = std::string(ruling.status().message());
  } else if (*ruling == Ruling::kUndecided) {
    leave_unchecked("undecided", judge_.reason());
  } else if (*ruling == Ruling::kDeadlock) {
    fail(FailureKind::kDeadlock, run_.execution->message);
  } else if (*ruling == Ruling::kNotLinearizable) {
    run_.stale_results = lenient_ && run_.execution->reorderings != 0 && passes_leniently();
    if (!run_.stale_results) fail(FailureKind::kNotLinearizable, "");
  }
}

bool DirectRunner::passes_leniently() {
  std::vector<Value> results = workload_.results();
  const bool all_returned = results.size() == scenario_.size();
  if (all_returned && lenient_passes_.contains(results)) return true;
  if (!lenient_judge_) lenient_judge_.emplace(definition_, judge_.model());
  const bool passes = lenient_judge_->accepts(history_);
  run_.work += lenient_judge_->steps();
  if (passes && all_returned) lenient_passes_.insert(std::move(results));
  return passes;
}

void DirectRunner::fail(FailureKind kind, std::string_view message) {
  run_.status = RunStatus::kFailed;
  run_.kind = kind;
  run_.message = message;
}

void DirectRunner::leave_unchecked(scheduler::Limit limit, std::string subject) {
  run_.status = RunStatus::kLimited;
  run_.limit = limit;
  run_.message = std::move(subject);
}

// After a reordering the scheduler's clock is not real time, so only happens-before counts.
bool DirectRunner::precedes(std::size_t a, std::size_t b) const {
  const auto observed = workload_.observed();
  if (observed[a].ret == 0 || observed[a].ret > observed[b].call) return false;
  const int from = workload_.actions()[a].thread;
  const int to = workload_.actions()[b].thread;
  return run_.execution->reorderings == 0 || from == to || from == 0 || to == 0 ||
         engine_.happened_before(static_cast<int>(a), static_cast<int>(b));
}

bool DirectRunner::has_known_witness() {
  const auto observed = workload_.observed();
  const auto overlaps = [&](std::size_t a) {
    if (workload_.actions()[a].thread == 0) return false;
    for (std::size_t b = scenario_.before.size(); b + scenario_.after.size() < observed.size();
         ++b) {
      if (b != a && !precedes(a, b) && !precedes(b, a)) return true;
    }
    return false;
  };
  cache_.begin_key();
  // Executions that resume all have the same before part. Their keys are shorter than any other.
  for (std::size_t i = skipped_; i < observed.size(); ++i) {
    cache_.add_to_key(observed[i].result,
                      workload_.actions()[i].operation->may_fail && overlaps(i));
  }
  const bool reordered = run_.execution->reorderings != 0;
  return cache_.any([&](WitnessCache::Witness order) {
    std::int64_t latest_call = 0;
    for (std::size_t i = skipped_; i < order.size(); ++i) {
      const Observed& next = observed[order[i]];
      const auto must_follow = [&](std::size_t earlier) { return precedes(order[i], earlier); };
      if (next.ret < latest_call &&
          (!reordered || std::ranges::any_of(order.first(i), must_follow))) {
        return false;
      }
      latest_call = std::max(latest_call, next.call);
    }
    return true;
  });
}

void DirectRunner::judge_other_orders(scheduler::Exhaustive& search) {
  // After a reordering, only happens-before counts, which is the same in every equivalent.
  if (scenario_.columns.size() < 2 || run_.execution->reorderings != 0) return;
  const scheduler::Execution* const execution = run_.execution;
  if (!definition_.model && execution != &kept_) run_.execution = &(kept_ = *execution);
  std::uint64_t results = 0;
  for (const Observed& seen : workload_.observed()) results = with_value(results, seen.result);
  search.judge_other_orders(*run_.execution, results,
                            [this](auto stamps, auto order) { return linearize(stamps, order); });
}

// The cache still has the key of this run's results.
bool DirectRunner::linearize(std::span<const scheduler::OperationSpan> stamps,
                             std::span<int> order) {
  const auto fits = [&](WitnessCache::Witness witness) {
    std::uint32_t latest_call = 0;
    for (const std::uint16_t action : witness) {
      if (stamps[action].ret < latest_call) return false;
      latest_call = std::max(latest_call, stamps[action].call);
    }
    std::ranges::copy(witness, order.begin());
    return true;
  };
  if (cache_.any(fits)) return true;
  restamped_.assign(workload_.observed().begin(), workload_.observed().end());
  for (std::size_t i = 0; i < stamps.size(); ++i) {
    restamped_[i].call = stamps[i].call;
    restamped_[i].ret = stamps[i].ret;
  }
  build_history(definition_, scenario_, restamped_, false, history_);
  history_made_ = false;
  const absl::StatusOr<Ruling> ruling = judge_.rule(history_);
  if (!ruling.ok() || *ruling != Ruling::kLegal || judge_.witness().size() != order.size())
    return false;
  cache_.add(judge_.witness());
  std::ranges::copy(judge_.witness(), order.begin());
  return true;
}

void DirectRunner::make_history(bool asleep) {
  build_history(definition_, scenario_, workload_.observed(), asleep, history_);
  if (run_.execution->reorderings != 0) order_by_happens_before();
  history_made_ = true;
}

// The whole parallel part gets one stamp, and edges say what order there is in it.
void DirectRunner::order_by_happens_before() {
  const auto observed = workload_.observed();
  const auto calls = workload_.actions();
  const std::size_t first = scenario_.before.size();
  const std::size_t end = calls.size() - scenario_.after.size();
  std::uint32_t b_index = 0;
  for (std::size_t b = 0; b < calls.size(); ++b) {
    if (observed[b].call == 0) continue;
    Operation& operation = history_.operations[b_index];
    operation.call = operation.ret =
        static_cast<std::int64_t>(b < end ? std::min(b, first) : b) + 1;
    auto a_index = static_cast<std::uint32_t>(first);
    for (std::size_t a = first; calls[b].thread != 0 && a < end; ++a) {
      if (observed[a].call == 0) continue;
      // An edge that follows from another and the order of a thread is left out.
      if (calls[a].thread != calls[b].thread && precedes(a, b) &&
          !(a + 1 < end && calls[a + 1].thread == calls[a].thread && precedes(a + 1, b)) &&
          !(b > first && calls[b - 1].thread == calls[b].thread && precedes(a, b - 1))) {
        history_.edges.push_back({a_index, b_index});
      }
      ++a_index;
    }
    ++b_index;
  }
}

std::vector<Value> DirectRunner::run_alone(const Actions& actions) {
  if (channel_ != nullptr) channel_->beat();
  const Scenario scenario{actions, {}, {}};
  alone_.load(scenario);
  scheduler::LenientReplay undisturbed({});
  scheduler::Settings settings;
  settings.spurious = 0;
  run_.work += work_of(alone_.run(settings, undisturbed, {}), engine_.detects_races());
  collect_observations(nullptr);
  return alone_.results();
}

Failure DirectRunner::failure() {
  const bool judged = history_made_;
  if (!judged) {
    make_history(false);
    histories::settle_may_fail(history_);
  }
  Failure failure;
  failure.kind = run_.kind;
  Evidence& evidence = failure.shrunk;
  evidence.message = run_.message;
  evidence.scenario = scenario_;
  evidence.observed.assign(workload_.observed().begin(), workload_.observed().end());
  evidence.history = history_;
  evidence.preemptions = run_.execution->preemptions;
  evidence.thread = judged ? -1 : run_.execution->thread;
  failure.trace = trace_;
  failure.output = workload_.output();
  if (trace_ && judged && !definition_.model) failure.explanation = judge_.explain(history_);
  return failure;
}

Diagnostics DirectRunner::diagnostics() {
  rest(true);
  Diagnostics diagnostics = Diagnostics::of_this_process(noted_sites_);
  rest(false);
  return diagnostics;
}

void DirectRunner::rest(bool resting) {
  if (channel_ != nullptr) channel_->rest(resting);
}

}  // namespace linsift::checker
