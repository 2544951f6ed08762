// --repair, the cure that a report ends with, and --weakest.
//
// expect races handoff => fails:data-race matching "cure":.\{[^}]*"store","from":"relaxed","to":"release"\},\{[^}]*"load","from":"relaxed","to":"acquire"\}.,
// expect races handoff --repair => fails matching "repair":.\{"file":"[^"]*orders.cpp","line":[0-9]+,"operation":"store","from":"relaxed","to":"release"\},\{[^}]*"to":"acquire"\}.,"repair_result":"confirmed","patch"
// expect explore buffering --memory weak --repair => fails matching "repair":.(\{[^}]*"to":"seq_cst"\},?)(\{[^}]*"to":"seq_cst"\}).,"repair_result":"confirmed"
// expect races last_owner --repair => fails:data-race matching "repair":.\{[^}]*"operation":"fence","from":null,"to":"acquire","place":"after"\}.,
// expect races last_owner_fenced --repair => passes matching "repair":..,
// expect explore lost_update --repair => fails matching "repair":..,"repair_result":"algorithm"
// expect races strong_handoff --weakest => complete matching "weakest":.\{[^}]*"seq_cst","to":"release"\},\{[^}]*"seq_cst","to":"acquire"\},\{[^}]*"update","from":"seq_cst","to":"relaxed"\}.,"weakest_result":"confirmed","patch"
// expect explore strong_handoff --weakest => complete matching "update","from":"seq_cst","to":"acq_rel"\}.,"weakest_result":"confirmed"
// expect races strong_handoff --weakest --mode explore --executions 300 => passes lacking "patch" matching "weakest_result":"unconfirmed"
// expect races handoff --weakest => fails matching "weakest":..,"weakest_result":"undecided"
#include <linsift/linsift.h>

#include <atomic>
#include <memory>
#include <thread>

namespace {

void handoff() {
  int data = 0;
  std::atomic<bool> ready = false;
  std::atomic<int> visits = 0;
  const std::jthread writer([&] {
    data = 1;
    visits.fetch_add(1, std::memory_order_relaxed);
    ready.store(true, std::memory_order_relaxed);
  });
  if (ready.load(std::memory_order_relaxed)) linsift::require(data == 1, "the data came late");
}

void strong_handoff() {
  int data = 0;
  std::atomic<bool> ready = false;
  std::atomic<int> visits = 0;
  const std::jthread writer([&] {
    data = 1;
    ready.store(true);
  });
  if (ready.load()) linsift::require(data == 1, "the data came late");
  visits.fetch_add(1);
}

void buffering() {
  std::atomic<int> flags[2] = {};
  int seen[2] = {};
  const auto raise_and_look = [&](int self) {
    flags[self].store(1, std::memory_order_release);
    seen[self] = flags[1 - self].load(std::memory_order_acquire);
  };
  std::thread other(raise_and_look, 1);
  raise_and_look(0);
  other.join();
  linsift::require(seen[0] + seen[1] > 0, "neither saw the other");
}

// use_count() is a relaxed load that is not the user's to change.
template <bool kFenced>
void last_owner() {
  const auto shared = std::make_shared<int>(0);
  const std::jthread reader([copy = shared]() mutable {
    linsift::require(*copy == 0, "it was changed while shared");
    copy.reset();
  });
  if (shared.use_count() != 1) return;
  if (kFenced) std::atomic_thread_fence(std::memory_order_acquire);
  *shared = 1;
}

void lost_update() {
  std::atomic<int> count = 0;
  const auto add = [&] {
    count.store(count.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
  };
  std::thread other(add);
  add();
  other.join();
  linsift::require(count == 2, "an update was lost");
}

}  // namespace

int main(int argc, char** argv) {
  std::vector<linsift::Program> programs = {
      {"handoff", handoff},         {"strong_handoff", strong_handoff},
      {"buffering", buffering},     {"last_owner", last_owner<false>},
      {"lost_update", lost_update}, {"last_owner_fenced", last_owner<true>}};
  for (linsift::Program& program : programs) program.options().executions = 2000;
  return linsift::run_main(argc, argv, programs);
}
