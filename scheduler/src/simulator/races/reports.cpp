// Takes ThreadSanitizer's reports before it prints them, and sets its options.
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>

#include "platform/linking.h"
#include "races/layout.h"
#include "races/sanitizer.h"

#pragma GCC visibility push(default)
extern "C" {
[[gnu::weak]] int __tsan_get_report_data(const void* report, const char** description, int* count,
                                         int* stacks, int* accesses, int* locations, int* mutexes,
                                         int* threads, int* ids, void** sleep, std::size_t frames);
[[gnu::weak]] int __tsan_get_report_mop(const void* report, std::size_t index, int* thread,
                                        std::uintptr_t* address, int* size, int* write, int* atomic,
                                        std::uintptr_t* stack, std::size_t frames);
[[gnu::weak]] int __tsan_get_report_thread(const void* report, std::size_t index, int* thread,
                                           std::uint64_t* kernel_id, int* running,
                                           const char** name, int* parent, void** stack,
                                           std::size_t frames);
[[gnu::weak]] const char* __tsan_default_suppressions();
}
#pragma GCC visibility pop

namespace linsift::scheduler::sanitizer {
namespace {

// The runtime holds its locks while it reports, so nothing here may allocate.
struct Caught {
  int kernel_id = 0;
  Access access;
  std::array<std::uintptr_t, 64> stack{};
};

constinit std::array<Caught, 2> caught;
constinit std::atomic<bool> found = false;
constinit std::atomic<std::uint64_t> suppressed = 0;

// Each planted race has a word of its own, as the runtime may report an address only once.
constinit std::array<std::uint64_t, 256> planted_words{};
constinit std::size_t planted = 0;
constinit std::atomic<bool> planted_race_seen = false;

void write_planted_word() {
  plain_access(address_of(&planted_words[planted % planted_words.size()]), sizeof planted_words[0],
               true, LINSIFT_CALLER);
}

int kernel_id_of(const void* report, int threads, int thread) {
  for (int i = 0; i < threads; ++i) {
    int id = 0;
    int unused = 0;
    std::uint64_t kernel_id = 0;
    const char* name = nullptr;
    void* frame = nullptr;
    __tsan_get_report_thread(report, i, &id, &kernel_id, &unused, &name, &unused, &frame, 1);
    if (id == thread) return static_cast<int>(kernel_id);
  }
  return 0;
}

void take(const void* report, bool hidden) {
  const char* description = nullptr;
  void* frame = nullptr;
  int accesses = 0;
  int threads = 0;
  int unused = 0;
  __tsan_get_report_data(report, &description, &unused, &unused, &accesses, &unused, &unused,
                         &threads, &unused, &frame, 1);
  if (accesses < 2) return;  // Not a race: a lock order, say.
  std::array<Caught, 2> race;
  for (std::size_t i = 0; i < race.size(); ++i) {
    Caught& into = race[i];
    int thread = 0;
    int size = 0;
    int write = 0;
    int atomic = 0;
    __tsan_get_report_mop(report, i, &thread, &into.access.address, &size, &write, &atomic,
                          into.stack.data(), into.stack.size());
    into.kernel_id = kernel_id_of(report, threads, thread);
    into.access.size = size;
    into.access.kind = atomic != 0 ? (write != 0 ? AccessKind::kStore : AccessKind::kLoad)
                                   : (write != 0 ? AccessKind::kWrite : AccessKind::kRead);
  }
  if (race[0].access.address - address_of(&planted_words) < sizeof planted_words) {
    planted_race_seen = !hidden;
  } else if (hidden) {
    ++suppressed;
  } else if (!found) {
    caught = race;
    found = true;
  }
}

}  // namespace

bool race_found() { return found.load(std::memory_order_acquire); }

Race last_race() {
  Race race;
  for (const Caught& each : caught) {
    CallStack stack(each.stack.begin(), std::ranges::find(each.stack, 0));
    race.push_back({each.kernel_id, each.access, std::move(stack)});
  }
  return race;
}

Race take_race() {
  Race race = last_race();
  found = false;
  return race;
}

std::uint64_t suppressed_races() { return suppressed; }

bool catches_planted_race(absl::FunctionRef<void(void (*write)())> elsewhere) {
  ++planted;
  planted_race_seen = false;
  elsewhere(write_planted_word);
  write_planted_word();
  return planted_race_seen;
}

// __tsan::OnReport. Answering true keeps the runtime from printing it and from failing the process.
LINSIFT_EXPORT_AS("_ZN6__tsan8OnReportEPKNS_10ReportDescEb", bool, linsift_on_report,
                  const void* report, bool hidden) {
  take(report, hidden);
  return true;
}

// The same race must be reported in every execution that has it. Function names take the runtime
// tenths of a second to load in each worker, and only suppressions need them.
LINSIFT_EXPORT(const char*, __tsan_default_options) {
#define LINSIFT_OPTIONS                                                                          \
  "suppress_equal_stacks=0:suppress_equal_addresses=0:detect_deadlocks=0:report_thread_leaks=0:" \
  "report_mutex_bugs=0:report_signal_unsafe=0:die_after_fork=0:atexit_sleep_ms=0:"               \
  "handle_segv=0:handle_sigbus=0:handle_sigfpe=0:allocator_may_return_null=1:allow_addr2line=1"
  make_room();  // This is the first that the runtime asks of us.
  const char* built_in = __tsan_default_suppressions();
  const bool may_suppress = (built_in != nullptr && *built_in != '\0') || environ == nullptr ||
                            std::getenv("TSAN_OPTIONS") != nullptr;
  return may_suppress ? LINSIFT_OPTIONS : LINSIFT_OPTIONS ":symbolize=0";
#undef LINSIFT_OPTIONS
}

}  // namespace linsift::scheduler::sanitizer
