#include "runtime/lifetime.h"

#include <cxxabi.h>

#include <cstring>

#include "races/sanitizer.h"
#include "runtime/accesses.h"
#include "runtime/contexts.h"

namespace linsift::scheduler {
namespace {

// Keys for ThreadSanitizer: what a thread's start, and its end, have seen.
std::uintptr_t start_key(const Thread& thread) { return address_of(&thread.bit); }
std::uintptr_t end_key(const Thread& thread) { return address_of(&thread.slot); }

Thread& start_thread(int id) {
  Thread& thread = rt.threads[id];
  static_cast<ThreadState&>(thread) = {};
  thread.write.size = 0;
  thread.cleanups.clear();
  thread.specifics.clear();
  thread.thrown_at.clear();
  thread.calls.reset();
  thread.spin.forget();
  rt.rewind.restore_locals(contexts::thread_pointer(id));
  rt.pending[id] = {};
  rt.started |= thread.bit;
  rt.runnable |= thread.bit;
  if (mode.sanitized) sanitizer::release(start_key(thread));
  return thread;
}

Thread& start_child(int id) {
  if (id >= kMaxThreads) end_run(End::kUnsupported, "an execution started more than 63 threads");
  if (!contexts::prepare(id)) end_run(End::kUnsupported, "the system would start no more threads");
  ++me().publications;
  if (rt.weak) rt.memory.spawn(me().id, id);
  emit(AccessKind::kSpawn, id);
  return start_thread(id);
}

void joined(const Thread& thread) {
  if (rt.weak) rt.memory.join(me().id, thread.id);
  if (mode.sanitized) sanitizer::acquire(end_key(thread));
  emit(AccessKind::kJoin, thread.id);
}

ThreadSet column_threads() { return (ThreadSet{2} << rt.columns) - 2; }

// Thread 0 waits on this for all the columns at once, which spares a choice after each.
constexpr Access kColumnsEnded{.kind = AccessKind::kExit};

void run_workload() {
  rt.workload->before();
  settle();
  me().site = 0;
  if (rt.columns > 0) {
    for (int id = 1; id <= rt.columns; ++id) start_child(id);
    block(kColumnsEnded);
    each_thread(column_threads(), joined);
  }
  rt.workload->after();
}

// As glibc does: C++ destructors, last made first, then a few rounds of pthread keys' destructors.
void destroy_locals(Thread& self) {
  const auto run = [](Cleanup cleanup) {
    const InUserCode user;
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
void abandon(Thread& thread) {
  contexts::discard(thread.id);
  const contexts::As as_it(thread.id);
  // The exceptions that it was throwing or handling: the ABI's pointer and count.
  std::memset(abi::__cxa_get_globals(), 0, sizeof(void*) + sizeof(unsigned));
  if (!mode.sanitized) return;
  for (auto i = std::min(thread.calls.depth(), kMostSanitizedDepth); i > 0; --i) {
    sanitizer::leave_function();
  }
  sanitizer::release(end_key(thread));
}

}  // namespace

void live() {
  Thread& self = me();
  if (mode.sanitized) {
    sanitizer::acquire(start_key(self));
    sanitizer::vary_what_is_forgotten();
  }
  if (self.start != nullptr) {
    const InUserCode user;
    self.value = self.start(self.value);
  } else if (self.id == 0) {
    run_workload();
  } else {
    rt.workload->column(self.id);
  }
  destroy_locals(self);
  settle();
  self.site = 0;
  saw_progress();
  emit(AccessKind::kExit, self.id);
  if (mode.sanitized) sanitizer::release(end_key(self));
  rt.finished |= self.bit;
  rt.runnable &= ~self.bit;
  if (self.start != nullptr) {
    wake(waiters(AccessKind::kJoin, self.id));
  } else if (self.id != 0 && (column_threads() & ~rt.finished) == 0) {
    wake(only(0));
  }
  pass_on();
}

void start_first_thread() {
  rt.next_thread = rt.columns + 1;
  mode.me = &start_thread(0);
}

void collect_threads() {
  each_thread(rt.started & ~rt.finished, abandon);
  if (!mode.sanitized) return;
  each_thread(rt.started, [](const Thread& thread) { sanitizer::acquire(end_key(thread)); });
}

Thread& spawn(void* (*start)(void*), void* argument) {
  settle();
  me().stack_shared = true;
  me().chosen = false;
  Thread& thread = start_child(rt.next_thread);
  ++rt.next_thread;
  ++rt.execution.accesses;
  thread.start = start;
  thread.value = argument;
  return thread;
}

void join(Thread& thread) {
  settle();
  const Access access{.address = static_cast<std::uintptr_t>(thread.id), .kind = AccessKind::kJoin};
  me().chosen = false;
  saw_progress();
  me().spin.forget();
  // To try a join that cannot succeed would be a step that does nothing.
  if ((rt.finished & thread.bit) == 0) block(access, kNever, thread.id);
  switch_point(access);
  joined(thread);
}

}  // namespace linsift::scheduler
