// Random devices follow the seed and replay, the cycle counter is the virtual clock, and the
// processor is a choice.
// expect explore device_fixed --executions 5000 => passes
// expect explore device_faulty => fails:assertion
// expect explore cycles --executions 5000 => passes
// expect explore device_fixed --mode exhaustive => passes matching "complete":false.*entropy
// expect explore instruction => fails:assertion matching rare draw
// expect explore per_processor_faulty => fails:assertion
// expect explore per_processor_fixed --mode exhaustive => complete
#include <linsift/linsift.h>
#include <sched.h>
#include <x86intrin.h>

#include <atomic>
#include <random>
#include <thread>

namespace {

template <bool kFixed>
void striped_count() {
  std::atomic<int> stripes[4] = {};
  const auto add = [&] {
    auto& stripe = stripes[std::random_device()() % 4];
    kFixed ? void(++stripe) : stripe.store(stripe.load() + 1);
  };
  std::thread other(add);
  add();
  other.join();
  linsift::require(stripes[0] + stripes[1] + stripes[2] + stripes[3] == 2, "an increment was lost");
}

void spin_by_cycles() {
  std::atomic<bool> ready = false;
  std::thread other([&] { ready = true, ready.notify_one(); });
  for (const auto start = __rdtsc(); !ready && __rdtsc() - start < 2000;) _mm_pause();
  ready.wait(false);
  other.join();
}

[[gnu::target("rdrnd")]] void draw_by_instruction() {
  unsigned drawn = 0;
  linsift::require(_rdrand32_step(&drawn) == 1, "it gave nothing");
  std::thread([] {}).join();
  linsift::require(drawn % 64 != 5, "a rare draw");
}

// The thread may move between the two calls.
template <bool kFixed>
void per_processor() {
  std::atomic<int> inside[2] = {};
  const int first = sched_getcpu();
  ++inside[first];
  --inside[kFixed ? first : sched_getcpu()];
  linsift::require(inside[0] == 0, "it left another counter than it entered");
}

}  // namespace

int main(int argc, char** argv) {
  using linsift::Program;
  return linsift::run_main(argc, argv, Program("device_fixed", striped_count<true>),
                           Program("device_faulty", striped_count<false>),
                           Program("cycles", spin_by_cycles),
                           Program("instruction", draw_by_instruction),
                           Program("per_processor_faulty", per_processor<false>),
                           Program("per_processor_fixed", per_processor<true>));
}
