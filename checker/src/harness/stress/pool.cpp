#include "stress/pool.h"

#include <algorithm>
#include <string>
#include <utility>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "text/escape.h"
#include "workers/interrupt.h"
#include "workers/message.h"

namespace linsift::checker::real {
namespace {

using Kind = WorkerEvent::Kind;

std::string phase_text(Phase phase) {
  switch (phase) {
    case Phase::kFactory:
      return " in the factory";
    case Phase::kInvariant:
      return " in an invariant";
    case Phase::kDestructor:
      return " in the destructor";
    case Phase::kAlone:
      return " when these operations were run again on one thread, as their own specification";
    default:
      return "";
  }
}

// Says who was stuck, and whether all of those were in blocking operations.
std::pair<std::string, bool> waiters_of(const Definition& definition, const Evidence& evidence) {
  std::vector<std::string> waiters;
  bool blocking = true;
  std::size_t number = 0;
  evidence.scenario.for_each([&](const Action& action, int thread) {
    const Observed& seen = evidence.observed[number++];
    if (seen.call == 0 || seen.ret != 0) return;
    waiters.push_back(absl::StrFormat("thread %d in %s", thread,
                                      histories::abbreviated(to_text(definition, action))));
    blocking &= definition.operations[action.operation].blocking;
  });
  return {absl::StrJoin(waiters, ", "), blocking && !waiters.empty()};
}

void mark_unchecked(Evidence& evidence, const std::vector<std::size_t>& numbers) {
  auto operation = evidence.history.operations.begin();
  for (std::size_t number = 0; number < evidence.observed.size(); ++number) {
    if (evidence.observed[number].call == 0) continue;
    operation++->unchecked |= std::ranges::binary_search(numbers, number);
  }
}

}  // namespace

Pool::Pool(const Definition& definition, const Settings& settings, Progress& progress)
    : definition_(definition),
      settings_(settings),
      progress_(progress),
      jobs_(settings.jobs),
      workers_(settings.jobs) {}

bool Pool::has_room() const {
  return std::ranges::any_of(jobs_, [](const Job& job) { return !job.batch; });
}

bool Pool::busy() const {
  return std::ranges::any_of(jobs_, [](const Job& job) { return job.batch.has_value(); });
}

bool Pool::spent() const {
  return interrupted() ||
         (settings_.deadline && std::chrono::steady_clock::now() >= *settings_.deadline);
}

void Pool::submit(Batch batch) {
  const auto job = std::ranges::find_if(jobs_, [](const Job& other) { return !other.batch; });
  std::unique_ptr<Worker>& worker = workers_[job - jobs_.begin()];
  job->batch = std::move(batch);
  if (worker == nullptr) {
    const Board& board = job->board.emplace(settings_.actions);
    auto started =
        Worker::start([&](Channel& parent) { serve_batches(definition_, board, parent); },
                      {.hang_timeout = settings_.hang_timeout,
                       .progress = [&board] { return board.progress(); },
                       .quiet = settings_.quiet});
    job->refusal = std::string(started.status().message());
    if (!started.ok()) return;
    worker = *std::move(started);
  }
  worker->send(pack(*job->batch));
}

Reply Pool::next() {
  for (;;) {
    for (std::size_t job = 0; job < jobs_.size(); ++job) {
      if (!jobs_[job].batch || (workers_[job] != nullptr && !interrupted())) continue;
      workers_[job].reset();
      Reply reply;
      reply.broken = jobs_[job].refusal;
      return finish(job, std::move(reply));
    }
    const WorkerEvent event = Worker::wait_any(workers_);
    if (event.kind == Kind::kTick) {
      tick();
    } else if (event.kind == Kind::kMessage) {
      return finish(event.worker, unpack<Reply>(event.text));
    } else {
      workers_[event.worker].reset();
      return finish(event.worker, autopsy(jobs_[event.worker], event));
    }
  }
}

Reply Pool::run(Batch batch) {
  submit(std::move(batch));
  return next();
}

void Pool::tick() {
  std::uint64_t rounds = rounds_;
  for (const Job& job : jobs_) {
    if (!job.batch) continue;
    rounds += (*job.board)->rounds;
    if (spent()) (*job.board)->stop = true;
  }
  progress_.show(settings_.activity, rounds, settings_.total);
}

Reply Pool::finish(std::size_t job, Reply reply) {
  const Board& board = *jobs_[job].board;
  reply.tally += std::exchange(board->tally, {});
  reply.trial = board->trial;
  board->rounds = 0;
  rounds_ += reply.tally.rounds;
  jobs_[job].batch.reset();
  if (reply.failure) workers_[job].reset();
  return reply;
}

Reply Pool::autopsy(const Job& job, const WorkerEvent& end) const {
  const Board& board = *job.board;
  const Fault& fault = board->fault;
  const Phase phase = board->phase;
  Reply reply;
  if (!fault.recorded && (end.kind == Kind::kKilled || phase == Phase::kIdle)) {
    reply.broken = "a worker was ended by " + end.text;
    return reply;
  }
  std::string cause =
      fault.recorded && fault.size != 0 ? std::string(fault.message.data(), fault.size) : end.text;
  if (phase == Phase::kModel && fault.thread <= 0) {
    (end.kind == Kind::kCrashed ? reply.error : reply.broken) =
        "checking a history against the model ended in " + histories::printable(cause);
    return reply;
  }

  const bool hung = !fault.recorded && end.kind != Kind::kCrashed;
  const Scenario& scenario = job.batch->trials[board->trial].scenario;
  std::vector<std::size_t> lost;
  Failure& failure = reply.failure.emplace();
  failure.shrunk = evidence_of(definition_, scenario, board.read(scenario.size(), lost), hung);
  mark_unchecked(failure.shrunk, lost);
  failure.kind = fault.recorded ? fault.kind : FailureKind::kCrash;
  if (fault.recorded) failure.shrunk.thread = fault.thread;
  if (hung) {
    const auto [waiters, blocking] = waiters_of(definition_, failure.shrunk);
    failure.kind =
        end.kind == Kind::kAsleep || blocking ? FailureKind::kDeadlock : FailureKind::kLivelock;
    cause = absl::StrFormat(
        "no progress for %g s, %s%s", std::chrono::duration<double>(settings_.hang_timeout).count(),
        end.kind == Kind::kAsleep ? "asleep" : "spinning", waiters.empty() ? "" : ": " + waiters);
  }
  failure.shrunk.message =
      cause + (failure.kind == FailureKind::kInvariant ? "" : phase_text(phase));
  reply.tally = {.rounds = 1, .failures = 1};
  return reply;
}

}  // namespace linsift::checker::real
