#include "scenario/context.h"

#include <cxxabi.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <memory>
#include <typeinfo>

#include "execution/engine.h"
#include "linsift/detail/erased.h"
#include "linsift/require.h"
#include "text/escape.h"

namespace linsift {
namespace checker {
namespace {

// A lock-free list, because ThreadSanitizer would see a mutex, and then miss races.
struct Observation {
  std::string text;
  Observation* next = nullptr;
};
std::atomic<Observation*> observations = nullptr;

void (*failure_handler)(FailureKind, std::string_view) = nullptr;

thread_local int real_thread_index = -1;
std::atomic<int> last_thread_index = 0;

scheduler::Engine* simulating_engine() {
  scheduler::Engine* const engine = scheduler::engine();
  return engine != nullptr && engine->current_thread() >= 0 ? engine : nullptr;
}

void push_observation(std::string_view text) {
  auto* const observation = new Observation{std::string(text), observations.load()};
  while (!observations.compare_exchange_weak(observation->next, observation)) {
  }
}

}  // namespace

void collect_observations(std::map<std::string, std::uint64_t>* outcomes) {
  if (observations.load(std::memory_order_relaxed) == nullptr) return;
  for (Observation* next = observations.exchange(nullptr); next != nullptr;) {
    const std::unique_ptr<Observation> observation(next);
    if (outcomes != nullptr) ++(*outcomes)[observation->text];
    next = observation->next;
  }
}

std::string current_exception_text() {
  const std::type_info* const type = abi::__cxa_current_exception_type();
  if (type == nullptr) return "uncaught exception";
  const std::unique_ptr<char, decltype(&std::free)> name(
      abi::__cxa_demangle(type->name(), nullptr, nullptr, nullptr), &std::free);
  std::string text = std::string("uncaught ") + (name != nullptr ? name.get() : type->name());
  try {
    throw;
  } catch (const std::exception& error) {
    return text + ": " + error.what();
  } catch (const char* what) {
    return text + ": " + what;
  } catch (...) {
    return text;
  }
}

void set_failure_handler(void (*handler)(FailureKind, std::string_view)) {
  failure_handler = handler;
}

void set_thread_index(int index) {
  real_thread_index = index;
  if (index == 0) last_thread_index = 0;
}

}  // namespace checker

void require(bool ok, std::string_view message) {
  if (ok) return;
  if (scheduler::Engine* const engine = checker::simulating_engine()) {
    engine->fail(scheduler::End::kAssertion, message);
  }
  if (checker::failure_handler != nullptr) {
    checker::failure_handler(checker::FailureKind::kAssertion, message);
  }
  std::fprintf(stderr, "linsift::require failed: %s\n", histories::printable(message).c_str());
  std::abort();
}

void observe(std::string_view outcome) {
  if (scheduler::Engine* const engine = checker::simulating_engine()) {
    const scheduler::Simulated off(*engine, false);
    checker::push_observation(outcome);
    engine->note_output(std::hash<std::string_view>{}(outcome));
  } else {
    checker::push_observation(outcome);
  }
}

int thread_index() {
  if (const scheduler::Engine* const engine = checker::simulating_engine()) {
    return engine->current_thread();
  }
  if (checker::real_thread_index < 0) {
    // A program's own threads are numbered as they first ask.
    if (checker::failure_handler == nullptr) return 0;
    checker::real_thread_index = ++checker::last_thread_index;
  }
  return checker::real_thread_index;
}

void detail::Invocation::give(bool truth) { *result = truth; }
void detail::Invocation::give_integer(std::int64_t number) { *result = number; }

}  // namespace linsift
