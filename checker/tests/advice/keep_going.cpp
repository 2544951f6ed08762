// --keep-going: a failure that is known does not hide the next.
//
// expect races two_races => fails:data-race matching started
// expect races two_races --keep-going => fails:data-race matching "failures":.\{[^}]*started[^}]*\},\{[^}]*balance[^}]*\}.[,}]
// expect races one_race --keep-going => fails:data-race matching "failures":.\{[^}]*started[^}]*\}.[,}]
// expect races no_race --keep-going => passes matching "failures":..[,}]
// expect explore register --keep-going => fails matching "failures":.*"kind":"not-linearizable"
// expect explore register --keep-going => fails matching "failures":.*"kind":"crash"
// expect explore register --keep-going => fails matching "failures":.*two at once
// expect explore register --keep-going => fails matching "failures":.\{[^}]*\},\{[^}]*\},\{[^}]*\},\{[^}]*\}.[,}]
#include <linsift/linsift.h>

#include <atomic>
#include <thread>

namespace {

// A flag that is shared as a volatile races before `balance` can.
template <class Flag, bool kJoinsFirst>
void deposit() {
  Flag started = 0;
  int balance = 0;
  std::thread worker([&] {
    started = 1;
    balance = 1;
  });
  while (!started) std::this_thread::yield();
  if (kJoinsFirst) worker.join();
  balance = 2;
  if (!kJoinsFirst) worker.join();
}

// Four bugs: a lost update, a null pointer and two assertions.
class Register {
 public:
  int add(int n) {
    const int old = count_.load();
    count_.store(old + n);
    return old;
  }
  void follow() {
    const std::atomic<int>* const target = pointer_.exchange(nullptr);
    static_cast<void>(target->load());
    pointer_.store(&count_);
  }
  void visit() {
    linsift::require(++visitors_ == 1, "two at once");
    --visitors_;
  }
  void leave() { linsift::require(visitors_ == 0, "a visitor is still in"); }

 private:
  std::atomic<int> count_ = 0;
  std::atomic<std::atomic<int>*> pointer_ = &count_;
  std::atomic<int> visitors_ = 0;
};

}  // namespace

int main(int argc, char** argv) {
  std::vector<linsift::Program> programs = {{"two_races", deposit<volatile int, false>},
                                            {"one_race", deposit<volatile int, true>},
                                            {"no_race", deposit<std::atomic<int>, true>}};
  for (linsift::Program& program : programs) program.options().executions = 300;

  linsift::Test<Register> test("register");
  test.model(linsift::models::counter());
  test.op("add", &Register::add, linsift::gen::range(1, 2));
  test.op("follow", &Register::follow).no_effect();
  test.op("visit", &Register::visit).no_effect();
  test.op("leave", &Register::leave).no_effect();
  test.options().executions = 2000;
  return linsift::run_main(argc, argv, programs, test);
}
