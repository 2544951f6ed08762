// On real threads a fence makes the race detector lenient, and the pass says so.
//
// expect races fenced --mode stress --executions 50 => passes matching real-fence
// expect races unfenced --mode stress --executions 50 => passes lacking real-fence
// expect races fenced --executions 50 => passes lacking real-fence
#include <linsift/linsift.h>

#include <atomic>
#include <thread>

namespace {

template <bool kFenced>
void publishes() {
  int data = 0;
  std::atomic<bool> ready = false;
  const std::jthread writer([&] {
    data = 1;
    if (kFenced) std::atomic_thread_fence(std::memory_order_release);
    ready.store(true, kFenced ? std::memory_order_relaxed : std::memory_order_release);
  });
  if (ready.load(std::memory_order_acquire)) linsift::require(data == 1, "it is published");
}

}  // namespace

int main(int argc, char** argv) {
  return linsift::run_main(argc, argv, linsift::Program("fenced", publishes<true>),
                           linsift::Program("unfenced", publishes<false>));
}
