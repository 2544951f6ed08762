// Worker: a forked process that runs the user's code, so that nothing it does can hang or kill the
// runner. It dies with its parent, ignores Ctrl-C, and its standard output goes to standard error.
//
//   auto worker = Worker::start([&](Channel& parent) { parent.send(pack(work())); });
//   const WorkerEvent event = Worker::wait(*worker);
#pragma once

#include <sys/types.h>

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "workers/shared.h"
#include "workers/watchdog.h"

namespace linsift::checker {

// The worker's end.
class Channel {
 public:
  Channel(int socket, std::atomic<std::uint64_t>& pulse) : socket_(socket), pulse_(pulse) {}

  void send(std::string_view message);
  // Tells the watchdog that work goes on. It costs a plain store.
  void beat() {
    pulse_.store(pulse_.load(std::memory_order_relaxed) + 2, std::memory_order_relaxed);
  }
  // Turns the watchdog off or on again, around work of linsift's own that has its own budget.
  void rest(bool resting);

 private:
  int socket_;
  std::atomic<std::uint64_t>& pulse_;  // Odd while resting.
};

struct WorkerOptions {
  // How long it may go without a beat or a message, time spent waiting for a core left out.
  std::optional<std::chrono::nanoseconds> hang_timeout = {};
  // Further signs of life: any number that changes as work goes on. Called in the parent.
  std::function<std::uint64_t()> progress = {};
  bool quiet = false;   // Its output is dropped.
  int wake_signal = 0;  // If it hangs asleep, it first gets this, and a moment to say where.
};

struct WorkerEvent {
  enum class Kind : std::uint8_t {
    kMessage,
    kTick,  // About every 50 ms: a time to look at clocks and interrupted().
    // After each of these, the worker is gone and has no more events.
    kFinished,  // Its function returned.
    kCrashed,   // By a fault of its own, such as SIGSEGV or SIGABRT, or by calling exit().
    kKilled,    // From outside, as by the kernel when memory runs out. Never the test's failure.
    kAsleep,    // It hung with every thread asleep,
    kSpinning,  // or while using the processor.
  };

  Kind kind = Kind::kTick;
  std::size_t worker = 0;  // Its place in the list that was waited for.
  std::string text = {};   // The message, or a phrase: "SIGSEGV (segmentation fault)".
};

class Worker {
 public:
  // The function runs in the new process, which then ends with no destructor or exit handler run.
  static absl::StatusOr<std::unique_ptr<Worker>> start(const std::function<void(Channel&)>& work,
                                                       WorkerOptions options = {});
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker();  // Kills it.

  bool gone() const { return pid_ == 0; }

  // The next event of any of them. Gone ones are passed over. Messages come before an end.
  static WorkerEvent wait_any(std::span<const std::unique_ptr<Worker>> workers);
  // The next event that is not a tick.
  static WorkerEvent wait(const std::unique_ptr<Worker>& worker);

  // Sets what every new worker does first. Null for nothing.
  static void set_prologue(void (*prologue)());

 private:
  explicit Worker(WorkerOptions options) : options_(std::move(options)) {}
  std::optional<WorkerEvent> poll_event();
  std::optional<std::string> take_message();
  WorkerEvent ending(int status) const;
  void kill();

  struct Vitals {
    std::atomic<std::uint64_t> pulse;
    std::atomic<bool> finished;
  };

  WorkerOptions options_;
  Shared<Vitals> vitals_;
  Watchdog watchdog_;
  std::chrono::steady_clock::time_point next_look_;
  pid_t pid_ = 0;
  int socket_ = -1;
  bool closed_ = false;  // It will send no more.
  std::string inbox_;
  std::uint64_t bytes_received_ = 0;
};

}  // namespace linsift::checker
