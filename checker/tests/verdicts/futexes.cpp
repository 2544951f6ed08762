// Futexes behave as the kernel's do.
//
// expect explore wakes_by_mask --mode exhaustive => complete
// expect explore wrong_mask --mode exhaustive => fails:deadlock
// expect explore fenced_notifier --mode exhaustive --memory weak => complete
// expect explore unfenced_notifier --mode exhaustive --memory weak => fails:deadlock
#include <linsift/linsift.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <thread>

namespace {

void futex(std::atomic<int>& word, int operation, int value,
           unsigned mask = FUTEX_BITSET_MATCH_ANY) {
  syscall(SYS_futex, &word, operation | FUTEX_PRIVATE_FLAG, value, nullptr, nullptr, mask);
}

template <unsigned kMask>
void wakes_one_of_two() {
  std::atomic<int> stage = 0;
  const auto wait_for = [&](int wanted, unsigned mask) {
    for (int seen = stage; seen < wanted; seen = stage) futex(stage, FUTEX_WAIT_BITSET, seen, mask);
  };
  const std::jthread second(wait_for, 2, 2);
  std::jthread first(wait_for, 1, 1);
  stage = 1;
  futex(stage, FUTEX_WAKE_BITSET, 1, kMask);
  first.join();
  stage = 2;
  futex(stage, FUTEX_WAKE_BITSET, 1, 2);
}

template <std::memory_order kStore>
void notifies_if_awaited() {
  std::atomic<int> ready = 0;
  std::atomic<int> waiters = 0;
  const std::jthread waiter([&] {
    ++waiters;
    futex(ready, FUTEX_WAIT, 0);
  });
  ready.store(1, kStore);
  if (waiters != 0) futex(ready, FUTEX_WAKE, 1);
}

}  // namespace

int main(int argc, char** argv) {
  using linsift::Program;
  return linsift::run_main(
      argc, argv, Program("wakes_by_mask", wakes_one_of_two<1>),
      Program("wrong_mask", wakes_one_of_two<4>),
      Program("fenced_notifier", notifies_if_awaited<std::memory_order_seq_cst>),
      Program("unfenced_notifier", notifies_if_awaited<std::memory_order_release>));
}
