// The Engine: takes over the process, and sets up and winds up each run.
#include <dlfcn.h>

#include <algorithm>

#include "races/sanitizer.h"
#include "runtime/accesses.h"
#include "runtime/contexts.h"
#include "runtime/crashes.h"
#include "runtime/lifetime.h"
#include "symbols/audit.h"
#include "symbols/describe.h"

namespace linsift::scheduler {
namespace {

// Whether the program's calls of `symbol` come to this library.
bool is_ours(const char* symbol) {
  Dl_info ours;
  Dl_info found;
  void* everywhere = LINSIFT_LIBC(dlopen)(nullptr, RTLD_NOW);
  return dladdr(&mode, &ours) != 0 && dladdr(dlsym(everywhere, symbol), &found) != 0 &&
         found.dli_fbase == ours.dli_fbase;
}

// Answers why it cannot, or nothing.
std::string_view take_over() {
  if (!is_ours("malloc") || !is_ours("__tsan_read8")) {
    return "another allocator or sanitizer is linked ahead of the scheduler: link this test "
           "without it, and without -fsanitize, or use the stress build";
  }
  mode.sanitized = sanitizer_linked();
  mode.starting = true;
  contexts::start(live);
  mode.starting = false;
  if (!rt.arena.map() || !contexts::prepare(0)) {
    return "the scheduler could not reserve its 7 GiB of address space: is ulimit -v set?";
  }
  for (int id = 0; id < kMaxThreads; ++id) {
    rt.threads[id].id = id;
    rt.threads[id].bit = only(id);
    rt.threads[id].slot = contexts::slot_of(id);
  }
  catch_crashes();
  rt.modules = Modules::loaded();
  rt.constants = rt.modules.all().front().constants;
  rt.rewind.snapshot(rt.modules);
  mode.taken_over = true;
  return {};
}

std::vector<RawRaceAccess> take_race() {
  sanitizer::Race race = sanitizer::take_race();
  for (RawRaceAccess& access : race) {
    const int kernel_id = std::exchange(access.thread, -1);
    each_thread(rt.started, [&](const Thread& thread) {
      if (contexts::kernel_id(thread.id) == kernel_id) access.thread = thread.id;
    });
  }
  return race;
}

class FiberEngine final : public Engine, private Chooser {
 public:
  const Execution& run(Workload& workload, const Settings& settings, Strategy& strategy,
                       const RunOptions& options) override {
    if (!mode.taken_over && obstacle_.empty()) obstacle_ = take_over();
    begin(workload, settings, strategy, options);
    if (!obstacle_.empty()) {
      rt.execution.end = End::kUnsupported;
      rt.execution.message = obstacle_;
      return rt.execution;
    }
    rt.arena.reset();
    start_first_thread();
    contexts::switch_to(0);
    rt.execution.thread = std::exchange(mode.me, nullptr)->id;
    rt.execution.threads = std::popcount(rt.started);
    collect_threads();
    if (rt.recording) record_ending();
    if (mode.sanitized && sanitizer::race_found()) {
      // A race inside a C library function is noticed only at the thread's next access, or here.
      rt.trace.race = take_race();
      if (rt.execution.end == End::kFinished) {
        rt.execution.end = End::kDataRace;
        rt.execution.message = kRaceMessage;
      }
    }
    rt.execution.bulk = rt.plain_work + (rt.rewind.restore() + rt.arena.used()) / 64;
    return rt.execution;
  }

  bool happened_before(int returned, int called) const override {
    return rt.memory.happened_before(returned, called);
  }
  Trace describe(const TraceRoot& root) override { return scheduler::describe(rt.trace, root); }
  std::vector<LimitHit> limits() override {
    std::vector<LimitHit> hits;
    const Audit found = audit();
    for (const std::string& text : found.assembly) hits.push_back({"hidden-instruction", text});
    for (const std::string& name : found.libraries) hits.push_back({"prebuilt-code", name});
    for (const std::string& name : found.functions) hits.push_back({"prebuilt-code", name});
    return hits;
  }
  Audit audit() override { return audit_functions(rt.entered.sorted()); }
  std::vector<AtomicSite> atomic_sites() override { return rt.sites.list(); }

  void begin_operation(int operation, bool may_block) override {
    Thread& self = me();
    const Access call{.address = static_cast<std::uintptr_t>(operation), .kind = AccessKind::kCall};
    settle();
    saw_progress();
    self.spin.forget();
    self.site = 0;
    switch_point(call);
    self.chosen = true;
    self.operation = operation;
    self.may_block = may_block;
    std::vector<OperationSpan>& spans = rt.execution.spans;
    while (std::ssize(spans) <= operation) spans.emplace_back();
    spans[operation].call = ++rt.stamp;
    if (rt.weak) rt.memory.call(self.id, operation);
    emit(call);
    mode.simulating = true;
  }

  void end_operation() override {
    mode.simulating = false;
    Thread& self = me();
    settle();
    self.site = 0;
    rt.execution.spans[self.operation].ret = ++rt.stamp;
    if (rt.weak) rt.memory.returned(self.id, self.operation);
    emit(AccessKind::kReturn, self.operation);
    self.operation = -1;
    self.chosen = false;
  }

  bool simulate(bool on) override { return std::exchange(mode.simulating, on); }

  [[noreturn]] void fail(End end, std::string_view message) override {
    mode.simulating = false;
    me().write.tears = false;
    settle();
    if (end == End::kAssertion) me().site = LINSIFT_CALLER;  // So that require() has a line.
    end_run(end, message);
  }

  int current_thread() const override { return mode.me != nullptr ? mode.me->id : -1; }

  bool detects_races() const override { return sanitizer_linked(); }

  std::optional<Trace> take_real_race() override {
    if (!sanitizer::race_found()) return std::nullopt;
    RawTrace raw;
    raw.race = take_race();
    return scheduler::describe(raw, {});
  }

  std::uint64_t suppressed_races() const override { return sanitizer::suppressed_races(); }

 private:
  int choose(ChoiceKind kind, int count) override { return scheduler::choose(kind, count); }

  void begin(Workload& workload, const Settings& settings, Strategy& strategy,
             const RunOptions& options) {
    static_cast<RunState&>(rt) = {};
    rt.workload = &workload;
    rt.columns = workload.columns();
    rt.settings = &settings;
    rt.strategy = &strategy;
    rt.plain_switches = settings.plain_switches;
    rt.weak = settings.weak_memory;
    rt.non_blocking = settings.non_blocking;
    rt.strategy_traces = strategy.traces();
    rt.break_at = options.break_at;
    rt.recording = options.trace || options.break_at != 0;
    rt.watched = rt.recording || rt.strategy_traces;
    rt.visits_sites = options.note_sites || settings.mutation.has_value();
    rt.elaborate_plain = rt.recording || mode.sanitized;
    rt.elaborate = rt.elaborate_plain || rt.visits_sites;
    const bool tracks_order = mode.taken_over && (rt.weak || mode.sanitized);
    if (tracks_order && !has_libraries_) has_libraries_ = reroute_library_calls(rt.modules);
    rt.minds_libraries = tracks_order && *has_libraries_;
    rt.elaborate_calls = rt.minds_libraries || mode.sanitized;
    library_ran = false;
    if (rt.recording) rt.trace = {};
    if (rt.weak) rt.memory.reset(*this);
    if (mode.sanitized) rt.tokens.reset();

    Execution& execution = rt.execution;
    execution.end = End::kFinished;
    execution.message.clear();
    execution.choices.clear();
    execution.spans.clear();
    execution.step_fingerprints.clear();
    execution.steps = execution.preemptions = execution.accesses = execution.reorderings = 0;
    execution.fingerprint = 0;
  }

  std::string_view obstacle_;
  std::optional<bool> has_libraries_;  // Uninstrumented ones; unknown until it matters.
};

FiberEngine the_engine;

}  // namespace

LINSIFT_EXPORT_AS("linsift_fiber_engine", Engine*, fiber_engine) { return &the_engine; }

}  // namespace linsift::scheduler
