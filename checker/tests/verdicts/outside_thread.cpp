// A thread that was started before the test does not turn the race detector off in the workers.
//
// expect races racy => fails:data-race
// expect races racy --mode exhaustive => fails:data-race
// expect races racy --mode stress => fails:data-race
// expect races in_turn --executions 200 => passes matching outside-threads
#include <linsift/linsift.h>
#include <unistd.h>

#include <thread>

namespace {

int data;

template <bool kInTurn>
void writes_twice() {
  std::jthread first([] { data = 1; });
  if (kInTurn) first.join();
  std::thread([] { data = 2; }).join();
  first = {};
  linsift::require(data != 0, "written");
}

}  // namespace

int main(int argc, char** argv) {
  std::thread([] {
    while (true) pause();
  }).detach();
  return linsift::run_main(argc, argv, linsift::Program("racy", writes_twice<false>),
                           linsift::Program("in_turn", writes_twice<true>));
}
