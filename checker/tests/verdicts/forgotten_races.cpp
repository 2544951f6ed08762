// ThreadSanitizer keeps four accesses for a word, so it can miss the race in the one execution that
// has it. An exhaustive search does not.
//
// expect races relaxed_1 --mode exhaustive => fails:data-race
// expect races relaxed_2 --mode exhaustive --memory weak => fails:data-race
// expect races relaxed_4 --mode exhaustive => fails:data-race
// expect races released_2 --mode exhaustive => complete
// expect races annotated_2 --mode exhaustive => complete
#include <linsift/linsift.h>

#include <atomic>
#include <thread>
#include <vector>

extern "C" void __tsan_acquire(void* key);
extern "C" void __tsan_release(void* key);

namespace {

enum class Order { kNone, kReleased, kAnnotated };

template <int kHelpers, Order kOrder>
void shares_a_word() {
  using enum std::memory_order;
  struct alignas(8) {
    int payload = 0;
    std::atomic<int> arrivals = 0;
  } cell;
  std::vector<std::thread> threads;
  threads.emplace_back([&] {
    cell.payload = 1;
    if (kOrder == Order::kAnnotated) __tsan_release(&cell);
    cell.arrivals.store(1, kOrder == Order::kReleased ? release : relaxed);
  });
  for (int i = 0; i < kHelpers; ++i)
    threads.emplace_back([&] { cell.arrivals.fetch_add(1, relaxed); });
  threads.emplace_back([&] {
    if (cell.arrivals.load(kOrder == Order::kReleased ? acquire : relaxed) != kHelpers + 1) return;
    if (kOrder == Order::kAnnotated) __tsan_acquire(&cell);
    cell.payload = 2;
  });
  for (std::thread& thread : threads) thread.join();
}

}  // namespace

int main(int argc, char** argv) {
  using linsift::Program;
  return linsift::run_main(argc, argv, Program("relaxed_1", shares_a_word<1, Order::kNone>),
                           Program("relaxed_2", shares_a_word<2, Order::kNone>),
                           Program("relaxed_4", shares_a_word<4, Order::kNone>),
                           Program("released_2", shares_a_word<2, Order::kReleased>),
                           Program("annotated_2", shares_a_word<2, Order::kAnnotated>));
}
