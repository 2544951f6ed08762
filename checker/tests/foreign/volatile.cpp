// Volatile accesses are switch points. They race, unless they are taken for atomics.
// expect explore lost_update --strategy dfs --executions 100 => fails:assertion
// expect explore lost_update --volatile atomic --mode exhaustive => fails:assertion
// expect races handoff => fails:data-race
// expect races handoff --volatile atomic --mode exhaustive => complete
// expect races handoff --volatile atomic --mode exhaustive --memory weak => complete
// expect races handoff_too_early --volatile atomic => fails:data-race
// expect explore store_buffering --volatile atomic --mode exhaustive => complete
// expect explore store_buffering --volatile atomic --mode exhaustive --memory weak => fails:assertion
#include <linsift/linsift.h>

#include <atomic>
#include <thread>

namespace {

using linsift::require;

template <class First, class Second>
void together(First first, Second second) {
  const std::jthread other(first);
  second();
}

void lost_update() {
  volatile int count = 0;
  const auto add = [&] { count = count + 1; };
  together(add, add);
  require(count == 2, "an update was lost");
}

template <bool kWritesFirst>
void handoff() {
  int data = 0;
  int seen = 0;
  volatile bool ready = false;
  const auto write = [&] {
    if (kWritesFirst) data = 1;
    std::atomic_signal_fence(std::memory_order_seq_cst);
    ready = true;
    std::atomic_signal_fence(std::memory_order_seq_cst);
    if (!kWritesFirst) data = 1;
  };
  const auto read = [&] {
    while (!ready) {
    }
    std::atomic_signal_fence(std::memory_order_seq_cst);
    seen = data;
  };
  together(write, read);
  require(seen >= (kWritesFirst ? 1 : 0), "stale");
}

void store_buffering() {
  volatile int x = 0;
  volatile int y = 0;
  int saw_x = 0;
  int saw_y = 0;
  const auto store_then_load = [](volatile int& own, const volatile int& other) {
    own = 1;
    return other;
  };
  together([&] { saw_y = store_then_load(x, y); }, [&] { saw_x = store_then_load(y, x); });
  require(saw_x + saw_y > 0, "each missed the other's store");
}

}  // namespace

int main(int argc, char** argv) {
  using linsift::Program;
  return linsift::run_main(
      argc, argv, Program("lost_update", lost_update), Program("handoff", handoff<true>),
      Program("handoff_too_early", handoff<false>), Program("store_buffering", store_buffering));
}
