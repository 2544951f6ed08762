#include "workers/worker.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <iostream>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"

namespace linsift::checker {
namespace {

using Clock = std::chrono::steady_clock;
using Kind = WorkerEvent::Kind;
using Length = std::uint64_t;

constexpr std::chrono::milliseconds kTick(50);

void (*worker_prologue)() = nullptr;

void become_worker(pid_t parent, bool quiet) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(0);
  signal(SIGINT, SIG_IGN);
  // A test framework's handlers would report a crash as the whole run's.
  for (const int fatal : {SIGTERM, SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT}) {
    signal(fatal, SIG_DFL);
  }
  if (quiet) {
    dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDERR_FILENO);
    const rlimit no_core = {};
    setrlimit(RLIMIT_CORE, &no_core);
  }
  dup2(STDERR_FILENO, STDOUT_FILENO);
  std::setvbuf(stdout, nullptr, _IONBF, 0);  // A worker is usually killed, with no time to flush.
  if (worker_prologue != nullptr) worker_prologue();
}

std::string signal_text(int signal) {
  if (sigabbrev_np(signal) == nullptr) return "signal " + std::to_string(signal);
  return absl::StrFormat("SIG%s (%s)", sigabbrev_np(signal),
                         absl::AsciiStrToLower(sigdescr_np(signal)));
}

}  // namespace

// If the other end has gone, this process is about to be killed.
void Channel::send(std::string_view message) {
  const Length length = message.size();
  std::string framed(reinterpret_cast<const char*>(&length), sizeof length);
  for (std::string_view bytes = framed.append(message); !bytes.empty();) {
    const ssize_t sent = ::send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) return;
    if (sent > 0) bytes.remove_prefix(sent);
  }
}

void Channel::rest(bool resting) {
  const std::uint64_t next = (pulse_.load(std::memory_order_relaxed) | 1) + 1;
  pulse_.store(next + (resting ? 1 : 0), std::memory_order_relaxed);
}

void Worker::set_prologue(void (*prologue)()) { worker_prologue = prologue; }

absl::StatusOr<std::unique_ptr<Worker>> Worker::start(const std::function<void(Channel&)>& work,
                                                      WorkerOptions options) {
  const auto refusal = [](int error) {
    return absl::ResourceExhaustedError(std::string("cannot start a worker process: ") +
                                        std::strerror(error));
  };
  std::unique_ptr<Worker> worker(new Worker(std::move(options)));
  std::array<int, 2> ends = {};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) return refusal(errno);
  worker->socket_ = ends[0];

  // Or the worker would print what is buffered a second time.
  std::cout.flush();
  std::fflush(nullptr);
  const pid_t parent = getpid();
  const pid_t pid = fork();
  if (pid == 0) {
    close(ends[0]);
    become_worker(parent, worker->options_.quiet);
    Channel channel(ends[1], worker->vitals_->pulse);
    // An exception must not unwind into the parent's code, of which this process has a copy.
    [&]() noexcept { work(channel); }();
    worker->vitals_->finished = true;
    _exit(0);
  }
  const int error = errno;
  close(ends[1]);
  if (pid < 0) return refusal(error);
  worker->pid_ = pid;
  return worker;
}

Worker::~Worker() {
  kill();
  if (socket_ >= 0) close(socket_);
}

void Worker::kill() {
  if (gone()) return;
  ::kill(pid_, SIGKILL);
  while (waitpid(pid_, nullptr, 0) < 0 && errno == EINTR) {
  }
  pid_ = 0;
}

std::optional<std::string> Worker::take_message() {
  for (;;) {
    Length length = 0;
    if (inbox_.size() >= sizeof length) {
      std::memcpy(&length, inbox_.data(), sizeof length);
      if (inbox_.size() - sizeof length >= length) {
        std::string message = inbox_.substr(sizeof length, length);
        inbox_.erase(0, sizeof length + length);
        return message;
      }
    }
    std::array<char, 65536> bytes;
    const ssize_t got = recv(socket_, bytes.data(), bytes.size(), MSG_DONTWAIT);
    if (got <= 0) {
      closed_ = got == 0 || (errno != EAGAIN && errno != EINTR);
      return std::nullopt;
    }
    inbox_.append(bytes.data(), got);
    bytes_received_ += got;
  }
}

WorkerEvent Worker::ending(int status) const {
  if (vitals_->finished) return {.kind = Kind::kFinished};
  if (!WIFSIGNALED(status)) {
    return {.kind = Kind::kCrashed,
            .text = "an exit with status " + std::to_string(WEXITSTATUS(status))};
  }
  const int signal = WTERMSIG(status);
  const bool from_outside = signal == SIGKILL || signal == SIGTERM || signal == SIGHUP ||
                            signal == SIGQUIT || signal == SIGXCPU;
  return {.kind = from_outside ? Kind::kKilled : Kind::kCrashed, .text = signal_text(signal)};
}

std::optional<WorkerEvent> Worker::poll_event() {
  // Asked first, and without reaping, so that all it sent before its end is read before that.
  siginfo_t info = {};
  const bool ended =
      waitid(P_PID, pid_, &info, WEXITED | WNOHANG | WNOWAIT) == 0 ? info.si_pid != 0 : closed_;
  if (std::optional<std::string> message = take_message()) {
    return WorkerEvent{.kind = Kind::kMessage, .text = *std::move(message)};
  }
  if (ended || (closed_ && vitals_->finished)) {
    int status = 0;
    while (waitpid(pid_, &status, 0) < 0 && errno == EINTR) {
    }
    pid_ = 0;
    return ending(status);
  }

  if (!options_.hang_timeout || Clock::now() < next_look_) return std::nullopt;
  next_look_ = Clock::now() + kTick / 2;
  const std::uint64_t pulse = vitals_->pulse.load(std::memory_order_relaxed);
  if ((pulse & 1) != 0) return std::nullopt;
  const std::uint64_t progress =
      pulse + bytes_received_ + (options_.progress ? options_.progress() << 32 : 0);
  const Watchdog::Finding finding = watchdog_.look(pid_, progress, *options_.hang_timeout);
  if (finding == Watchdog::Finding::kAlive) return std::nullopt;
  if (finding == Watchdog::Finding::kAsleep && options_.wake_signal != 0) {
    ::kill(pid_, std::exchange(options_.wake_signal, 0));
    next_look_ = Clock::now() + std::chrono::seconds(2);
    return std::nullopt;
  }
  kill();
  return WorkerEvent{
      .kind = finding == Watchdog::Finding::kAsleep ? Kind::kAsleep : Kind::kSpinning,
      .text = "a hang"};
}

WorkerEvent Worker::wait_any(std::span<const std::unique_ptr<Worker>> workers) {
  // Both outlast the call, so that a talkative worker starves neither the others nor the ticks.
  thread_local std::size_t turn = 0;
  thread_local Clock::time_point next_tick;
  for (;;) {
    if (Clock::now() >= next_tick) {
      next_tick = Clock::now() + kTick;
      return {};
    }
    std::vector<pollfd> sockets;
    auto patience = std::chrono::ceil<std::chrono::nanoseconds>(next_tick - Clock::now());
    for (std::size_t tried = 0; tried < workers.size(); ++tried) {
      const std::size_t index = ++turn % workers.size();
      Worker* const worker = workers[index].get();
      if (worker->gone()) continue;
      if (std::optional<WorkerEvent> event = worker->poll_event()) {
        event->worker = index;
        return *std::move(event);
      }
      if (worker->closed_) {
        patience = std::chrono::microseconds(200);  // It is on its way out.
      } else {
        sockets.push_back({.fd = worker->socket_, .events = POLLIN, .revents = 0});
      }
    }
    const timespec timeout = {.tv_sec = 0, .tv_nsec = std::max<long>(patience.count(), 0)};
    ppoll(sockets.data(), sockets.size(), &timeout, nullptr);
  }
}

WorkerEvent Worker::wait(const std::unique_ptr<Worker>& worker) {
  while (!worker->gone()) {
    WorkerEvent event = wait_any({&worker, 1});
    if (event.kind != Kind::kTick) return event;
  }
  return {.kind = Kind::kFinished};
}

}  // namespace linsift::checker
