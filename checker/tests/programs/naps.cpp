// poll and select, the usual sleeps of C code, take virtual time.
// expect explore poll_faulty => fails:assertion
// expect explore poll_fixed --executions 5000 => passes
// expect explore select_fixed --executions 5000 => passes
#include <linsift/linsift.h>
#include <poll.h>
#include <sys/select.h>
#include <unistd.h>

#include <atomic>
#include <thread>

namespace {

void by_poll() { poll(nullptr, 0, 5); }

void by_select() {
  timeval time{0, 5000};
  select(0, nullptr, nullptr, nullptr, &time);
}

void by_usleep() { usleep(5000); }

template <void (*kNap)(), bool kFixed>
void count() {
  std::atomic<bool> ready = false;
  std::atomic<int> total = 0;
  const auto add = [&] { kFixed ? void(++total) : total.store(total.load() + 1); };
  std::thread worker([&] {
    kNap();
    ready = true;
    add();
  });
  while (!ready) kNap();
  add();
  worker.join();
  linsift::require(total == 2, "an increment was lost");
}

}  // namespace

int main(int argc, char** argv) {
  using linsift::Program;
  return linsift::run_main(argc, argv, Program("usleep_faulty", count<by_usleep, false>),
                           Program("usleep_fixed", count<by_usleep, true>),
                           Program("poll_faulty", count<by_poll, false>),
                           Program("poll_fixed", count<by_poll, true>),
                           Program("select_fixed", count<by_select, true>));
}
