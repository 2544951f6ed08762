// A true spin is proved one however its frames lie, and so leaves a search complete with no limit.
//
// compile -O0
// expect explore spin_lock --mode exhaustive => complete lacking -loop
// expect races spin_lock --mode exhaustive => complete lacking -loop
// expect races spin_lock --mode exhaustive --memory weak => complete lacking -loop
// expect explore broken_lock --mode exhaustive => fails:assertion
// expect explore polls_under_a_mutex --mode exhaustive => complete lacking -loop
// expect races polls_under_a_mutex --mode exhaustive => complete lacking -loop
// expect races polls_in_vain => fails:livelock
#include <linsift/linsift.h>

#include <atomic>
#include <mutex>
#include <thread>

namespace {

template <bool kAtomically>
struct SpinLock {
  bool try_lock() {
    if (kAtomically) return !held.exchange(true, std::memory_order_acquire);
    return !held && (held = true);
  }
  void lock() {
    while (!try_lock()) {
    }
  }
  void unlock() { held.store(false, std::memory_order_release); }

  std::atomic<bool> held = false;
};

template <class Lock>
void excludes() {
  Lock lock;
  std::atomic<int> inside = 0;
  const auto enter = [&] {
    const std::lock_guard guard(lock);
    linsift::require(++inside == 1, "alone inside");
    --inside;
  };
  const std::jthread other(enter);
  enter();
}

template <bool kSet>
void polls() {
  std::mutex mutex;
  bool ready = false;
  const std::jthread setter([&] {
    const std::lock_guard guard(mutex);
    ready = kSet;
  });
  const auto is_ready = [&] {
    const std::lock_guard guard(mutex);
    return ready;
  };
  while (!is_ready()) {
  }
}

}  // namespace

int main(int argc, char** argv) {
  using linsift::Program;
  return linsift::run_main(argc, argv, Program("spin_lock", excludes<SpinLock<true>>),
                           Program("broken_lock", excludes<SpinLock<false>>),
                           Program("polls_under_a_mutex", polls<true>),
                           Program("polls_in_vain", polls<false>));
}
