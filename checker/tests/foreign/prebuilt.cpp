// Code with no hooks is scheduled like any other, and orders what it orders and no more.
// expect explore library_stack => fails:not-linearizable
// expect explore library_stack --mode exhaustive => fails:not-linearizable
// expect explore library_stack_fixed --executions 3000 => passes
// expect explore library_stack_fixed --executions 1000 --memory weak => passes
// expect explore static_leaf --mode exhaustive => fails:assertion
// expect explore no_sanitize --mode exhaustive => fails:assertion
// expect races static_handoff --mode exhaustive => complete
// expect races virtual_handoff --mode exhaustive => complete
// expect races virtual_handoff_too_early => fails:data-race
// expect races handoff_in_unwinding --mode exhaustive => complete
// expect races logged_race => fails:data-race
// expect races logged_handoff --executions 300 => passes
// expect explore logged_handoff --executions 300 --memory weak => passes
#include <linsift/linsift.h>

#include <stdexcept>
#include <thread>

#include "libraries.h"

namespace {

using linsift::require;

auto stack(const char* name, bool exchanges) {
  linsift::Test<LibraryStack> test(name, [=] { return std::make_unique<LibraryStack>(exchanges); });
  test.model(linsift::models::stack());
  test.op("push", &LibraryStack::push, linsift::gen::unique());
  test.op("pop", &LibraryStack::pop);
  return test;
}

template <class First, class Second>
void together(First first, Second second) {
  const std::jthread other(first);
  second();
}

void static_leaf() {
  int count = 0;
  together([&] { next_number(count); }, [&] { next_number(count); });
  require(count == 2, "an update was lost");
}

[[gnu::noinline]] __attribute__((no_sanitize("thread"))) void bump(std::atomic<int>& count) {
  count.store(count.load(std::memory_order_acquire) + 1, std::memory_order_release);
}

void no_sanitize() {
  std::atomic<int> count = 0;
  together([&] { bump(count); }, [&] { bump(count); });
  require(count == 2, "an update was lost");
}

void static_handoff() {
  int data = 0;
  std::atomic<bool> flag = false;
  together([&] { data = 1, publish(flag); },
           [&] { require(!is_published(flag) || data == 1, "stale"); });
}

template <bool kWritesFirst>
void virtual_handoff() {
  int data = 0;
  int seen = 0;
  const std::unique_ptr<Signal> signal = make_signal();
  together([&] { kWritesFirst ? (data = 1, signal->raise()) : void((signal->raise(), data = 1)); },
           [&] { signal->wait(), seen = data; });
  require(seen >= (kWritesFirst ? 1 : 0), "stale");
}

void handoff_in_unwinding() {
  int data = 0;
  std::atomic<bool> done = false;
  const auto write = [&] {
    data = 1;
    try {
      call_guarded([] { throw std::runtime_error("thrown"); }, done);
    } catch (const std::runtime_error&) {
      require(done, "the destructor did not run");
    }
  };
  together(write, [&] { require(!done || data == 1, "stale"); });
}

template <std::memory_order kStore, std::memory_order kLoad>
void logged() {
  int data = 0;
  std::atomic<bool> ready = false;
  const auto write = [&] {
    log_line("writing");
    data = 1;
    ready.store(true, kStore);
    log_line("written");
  };
  const auto read = [&] {
    log_line("looking");
    if (!ready.load(kLoad)) return;
    log_line("reading");
    require(data == 1, "stale");
  };
  together(write, read);
}

}  // namespace

int main(int argc, char** argv) {
  using linsift::Program;
  using enum std::memory_order;
  return linsift::run_main(
      argc, argv, stack("library_stack", false), stack("library_stack_fixed", true),
      Program("static_leaf", static_leaf), Program("no_sanitize", no_sanitize),
      Program("static_handoff", static_handoff), Program("virtual_handoff", virtual_handoff<true>),
      Program("virtual_handoff_too_early", virtual_handoff<false>),
      Program("handoff_in_unwinding", handoff_in_unwinding),
      Program("logged_race", logged<relaxed, relaxed>),
      Program("logged_handoff", logged<release, acquire>));
}
