#include "runtime/lifetime.h"

#include <cxxabi.h>

#include <cstring>

#include "absl/strings/str_cat.h"
#include "linsift/random.h"
#include "runtime/checkpoint.h"
#include "runtime/contexts.h"
#include "runtime/sim.h"

namespace linsift::scheduler {
namespace {

// What a run has that a process would.
struct Process {
  Workload* workload = nullptr;
  int columns = 0;
  Start start = Start::kWhole;
  int next_thread = 0;
  unsigned keys = 0;
  Random random{1};
};

Process process;
Process saved_process;
Checkpoint checkpoint;
constinit std::array<void (*)(void*), 2 * sim::kFirstSimulatedKey> key_destructors{};

// The calling thread does what no loop that merely waits would.
void note_work() {
  rt.loops.progress();
  rt.stalls.note_work();
  me().sightings.forget();
}

Thread& start_child(int id) {
  if (!contexts::prepare(id)) end_run(End::kUnsupported, "the system would start no more threads");
  Memory::publish(me());
  rt.tracer.emit(AccessKind::kSpawn, id);
  const bool again = rt.threads.started().has(id);
  Thread& child = rt.threads.start(id);
  rt.memory.start_thread(child);
  rt.ordering.spawn(child, again);
  return child;
}

// Threads of one number are one thread to the race detector and to exhaustive search. That loses
// nothing if the spawner has joined the earlier one. Still, reports are clearer with new numbers.
int free_number() {
  constexpr int kNeverReused = 64;
  if (process.next_thread < kNeverReused) return process.next_thread++;
  int spare = -1;
  for (const int id : rt.threads.started() & ~rt.threads.unfinished()) {
    const Thread& ended = rt.threads[id];
    if (ended.start == nullptr) continue;
    if (ended.joined_by == me().id) return id;
    if (ended.detached || ended.joined_by >= 0) spare = id;
  }
  if (process.next_thread < kMaxThreads) return process.next_thread++;
  if (spare < 0) end_run(End::kUnsupported, "an execution had over 1,088 threads at once");
  if (mode.sanitized || rt.settings->weak_memory || rt.choices.traces()) sim::hit("reused-thread");
  return spare;
}

void joined(Thread& thread) {
  thread.joined_by = me().id;
  rt.ordering.join(thread);
  rt.tracer.emit(AccessKind::kJoin, thread.id);
}

ThreadSet column_threads() { return ThreadSet::below(process.columns + 1) & ~only(0); }

// The thread has left the code under test.
void leave_user_code() {
  sim::finish_write();
  note_work();
  me().site = me().frame = 0;
}

void save_and_stop() {
  saved_process = process;
  rt.execution.saved = checkpoint.save();
  end_run(End::kAbandoned, "the before part has ended");
}

void run_workload() {
  if (process.start == Start::kResume) {
    process = saved_process;
    checkpoint.restore();
  } else {
    process.workload->before();
    leave_user_code();
    rt.watcher.set_busy(me(), false);
    if (process.start == Start::kSave) save_and_stop();
  }
  if (process.columns > 0) {
    for (int id = 1; id <= process.columns; ++id) start_child(id);
    // It waits for all at once, which spares a choice after each.
    rt.threads.block({.on = {.kind = AccessKind::kExit}});
    rt.threads.each(column_threads(), joined);
  }
  process.workload->after();
}

// As glibc does: C++ destructors, last made first, then a few rounds of pthread keys' destructors.
void destroy_locals(Thread& self) {
  const auto run = [](Cleanup cleanup) {
    const sim::UserCode user;
    cleanup.function(cleanup.argument);
  };
  while (!self.cleanups.empty()) {
    const Cleanup cleanup = self.cleanups.back();
    self.cleanups.pop_back();
    run(cleanup);
  }
  constexpr int kRounds = 4;
  for (int round = 0; round < kRounds && !self.specifics.empty(); ++round) {
    for (std::size_t i = 0; i < self.specifics.size(); ++i) {
      const Cleanup cleanup{key_destructors[self.specifics[i].first],
                            std::exchange(self.specifics[i].second, nullptr)};
      if (cleanup.function != nullptr && cleanup.argument != nullptr) run(cleanup);
    }
  }
}

// Leaves the thread as if it had returned from all that it was in.
void abandon(const Thread& thread) {
  contexts::discard(thread.id);
  const contexts::As as_it(thread.id);
  // The exceptions that it was throwing or handling: the ABI's pointer and count. The function is
  // declared const, so a direct call could be moved out of this scope.
  const volatile auto exceptions = abi::__cxa_get_globals;
  std::memset(exceptions(), 0, sizeof(void*) + sizeof(unsigned));
  rt.ordering.end_thread(thread);
}

}  // namespace

void live() {
  Thread& self = me();
  rt.ordering.begin_thread();
  if (self.start != nullptr) {
    rt.watcher.set_busy(self, true);
    const sim::UserCode user;
    try {
      self.value = self.start(self.value);
    } catch (const sim::ThreadExit& exit) {
      self.value = exit.result;
    }
  } else if (self.id == 0) {
    run_workload();
  } else {
    process.workload->column(self.id);
  }
  destroy_locals(self);
  leave_user_code();
  rt.tracer.emit(AccessKind::kExit, self.id);
  rt.ordering.end_thread(self);
  rt.threads.finish(self);
  rt.watcher.set_busy(self, false);
  if (self.start != nullptr) {
    sim::wake(AccessKind::kJoin, self.id);
  } else if (self.id == 0) {
    rt.stalls.note_body_ended();
  } else if ((column_threads() & rt.threads.unfinished()) == 0) {
    rt.threads.wake(only(0));
  }
  rt.threads.pass();
}

void start_first_thread(Workload& workload, Start start) {
  const int columns = workload.columns();
  process = {.workload = &workload, .columns = columns, .start = start, .next_thread = columns + 1};
  mode.me = &rt.threads.start(0);
  rt.memory.start_thread(me());
  rt.ordering.fork_from_host(me());
}

void collect_threads() {
  rt.threads.each(rt.threads.unfinished(), abandon);
  rt.threads.each(rt.threads.started(),
                  [](const Thread& thread) { rt.ordering.join_to_host(thread); });
}

Thread& sim::spawn(void* (*start)(void*), void* argument) {
  finish_write();
  note_work();
  me().stack_lent = true;
  rt.watcher.set_busy(me(), true);
  me().picked = false;
  Thread& thread = start_child(free_number());
  ++rt.execution.accesses;
  thread.start = start;
  thread.value = argument;
  return thread;
}

void sim::join(Thread& thread) {
  finish_write();
  note_work();
  const Access access{.address = static_cast<std::uintptr_t>(thread.id), .kind = AccessKind::kJoin};
  me().picked = false;
  const bool busy = rt.watcher.set_busy(me(), false);
  // To try a join that cannot succeed would be a step that does nothing.
  if (rt.threads.unfinished().has(thread.id)) rt.threads.block({.on = access, .holder = thread.id});
  rt.threads.switch_point(me(), access);
  rt.watcher.set_busy(me(), busy);
  joined(thread);
}

void sim::note_throw() {
  if (rt.tracer.records()) me().thrown_at = stack_here();
}

std::optional<unsigned> sim::make_key() {
  if (process.keys == kFirstSimulatedKey) return std::nullopt;
  return kFirstSimulatedKey + process.keys++;
}

void sim::set_key_destructor(unsigned key, void (*destroy)(void*)) {
  key_destructors[key] = destroy;
}

void sim::refuse_entropy(std::string_view source, std::uintptr_t site) {
  const Hook hook(site);
  end_run(End::kUnsupported,
          absl::StrCat("step ", rt.threads.steps() + 1, " read ", std::string(source),
                       ", which differs from run to run: seed the code with a constant, or use the "
                       "stress build"));
}

std::uint64_t sim::draw_random() {
  me().proof.spoil();
  return process.random.next();
}

}  // namespace linsift::scheduler
