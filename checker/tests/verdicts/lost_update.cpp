// An increment made of a load and a store can be lost, and every mode of the scheduler says so.
//
// expect explore split --seed 0..3 => fails:assertion within 100
// expect explore split --mode exhaustive => fails:assertion matching both increments count
// expect races split => fails:assertion
// expect explore atomic --executions 2000 => passes lacking "kind"
// expect explore atomic --mode exhaustive => complete
#include <linsift/linsift.h>

#include <atomic>
#include <thread>

namespace {

void increment_twice(void (*increment)(std::atomic<int>&)) {
  std::atomic<int> count{0};
  std::thread other([&] { increment(count); });
  increment(count);
  other.join();
  linsift::require(count == 2, "both increments count");
}

}  // namespace

int main(int argc, char** argv) {
  linsift::Program split("split", [] { increment_twice([](auto& n) { n = n + 1; }); });
  linsift::Program atomic("atomic", [] { increment_twice([](auto& n) { ++n; }); });
  return linsift::run_main(argc, argv, split, atomic);
}
