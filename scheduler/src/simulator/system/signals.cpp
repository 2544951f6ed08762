// Signals. The program's handlers and masks are only noted, since the engine needs the real ones. A
// signal that a thread sends itself is delivered there and then.
#include <pthread.h>
#include <sys/time.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <string>

#include "glibc/locks.h"
#include "system/calls.h"

namespace linsift::scheduler::sys {
namespace {

using machine::SignalAction;

constexpr std::uintptr_t kDefaultAction = 0;
constexpr std::uintptr_t kIgnored = 1;

using SignalActions = std::array<SignalAction, NSIG>;
constinit SignalActions first_actions{};
constinit SignalActions actions{};
constinit bool actions_changed = false;

bool is_signal(int number) { return number > 0 && number < NSIG; }
std::uint64_t bit_of(int number) { return std::uint64_t{1} << (number - 1); }

long set_action(int number, const SignalAction* wanted, SignalAction* old) {
  if (!is_signal(number) || (wanted != nullptr && (number == SIGKILL || number == SIGSTOP))) {
    return -EINVAL;
  }
  const SignalAction before = actions[number];
  if (wanted != nullptr) actions[number] = *wanted;
  actions_changed = true;
  if (old != nullptr) *old = before;
  return 0;
}

long set_libc_action(int number, const struct sigaction* wanted, struct sigaction* old) {
  SignalAction action;
  if (wanted != nullptr) {
    action.handler = reinterpret_cast<std::uintptr_t>(wanted->sa_handler);
    action.flags = static_cast<unsigned>(wanted->sa_flags);
    std::memcpy(&action.mask, &wanted->sa_mask, sizeof action.mask);
  }
  const long error = set_action(number, wanted != nullptr ? &action : nullptr, &action);
  if (error < 0 || old == nullptr) return error;
  *output(old) = {};
  old->sa_handler = reinterpret_cast<sighandler_t>(action.handler);
  old->sa_flags = static_cast<int>(action.flags);
  std::memcpy(&old->sa_mask, &action.mask, sizeof action.mask);
  return 0;
}

long set_handler(int number, std::uintptr_t handler) {
  SignalAction action{.handler = handler, .flags = SA_RESTART};
  const long error = set_action(number, &action, &action);
  return error < 0 ? error : word(action.handler);
}

long set_mask(int how, const std::uint64_t* wanted, std::uint64_t* old) {
  std::uint64_t& mask = sim::self().blocked_signals;
  const std::uint64_t before = mask;
  if (wanted != nullptr) {
    if (how != SIG_BLOCK && how != SIG_UNBLOCK && how != SIG_SETMASK) return -EINVAL;
    mask = how == SIG_BLOCK ? mask | *wanted : how == SIG_UNBLOCK ? mask & ~*wanted : *wanted;
    mask &= ~(bit_of(SIGKILL) | bit_of(SIGSTOP));
  }
  if (old != nullptr) *old = before;
  return 0;
}

std::string name_of_signal(int number) {
  const char* name = sigabbrev_np(number);
  return name != nullptr ? std::string("SIG") + name : "signal " + std::to_string(number);
}

long deliver(int number, const Thread& thread) {
  constexpr std::array kHarmless = {SIGCHLD, SIGCONT, SIGURG, SIGWINCH};
  constexpr std::array kStopping = {SIGSTOP, SIGTSTP, SIGTTIN, SIGTTOU};
  if (!is_signal(number)) return number == 0 ? 0 : -EINVAL;
  const SignalAction action = actions[number];
  const bool by_default = action.handler == kDefaultAction;
  if (action.handler == kIgnored || (by_default && std::ranges::count(kHarmless, number) > 0))
    return 0;
  if ((thread.blocked_signals & bit_of(number)) != 0) refuse("a blocked " + name_of_signal(number));
  if (by_default && std::ranges::count(kStopping, number) > 0) refuse(name_of_signal(number));
  sim::finish_write();
  if (by_default && number == SIGABRT) sim::fail(End::kCrash, "abort");
  if (by_default) sim::fail_with(End::kCrash, {"it was killed by ", name_of_signal(number)});
  if (&thread != &sim::self()) refuse(name_of_signal(number) + " to another thread");
  if ((action.flags & SA_RESETHAND) != 0) set_handler(number, kDefaultAction);
  siginfo_t info{};
  info.si_signo = number;
  ucontext_t context{};
  const sim::UserCode user;
  reinterpret_cast<void (*)(int, siginfo_t*, void*)>(action.handler)(number, &info, &context);
  return 0;
}

bool is_this_process(int id) {
  return id != 0 && (id == sim::whole_process_id() || id == real(SYS_getpid));
}

long send_to_process(const SystemCall& call, int number) {
  if (is_this_process(call.integer(0))) return deliver(number, sim::self());
  if (number != 0) sim::reach_outside("kill of another process");
  return machine::perform(call);
}

long send_to_thread(pthread_t handle, int number) {
  const Thread* thread = sim::thread_at(glibc::thread_pointer_of(handle));
  return thread != nullptr ? deliver(number, *thread) : -ESRCH;
}

// With no handler, an alarm is a watchdog against hangs, which the scheduler finds by itself.
long set_alarm(bool starts, int number) {
  if (starts && actions[number].handler > kIgnored)
    refuse("a timer with a handler for " + name_of_signal(number));
  return 0;
}

long set_interval_timer(const SystemCall& call) {
  constexpr std::array kSignals = {SIGALRM, SIGVTALRM, SIGPROF};
  if (call.integer(0) < 0 || call.integer(0) >= std::ssize(kSignals)) return -EINVAL;
  if (call.in[2] != 0) *call.pointer<itimerval>(2) = {};
  const auto* wanted = call.pointer<itimerval>(1);
  return set_alarm(wanted != nullptr && timerisset(&wanted->it_value), kSignals[call.integer(0)]);
}

}  // namespace

void note_signal_actions() {
  for (int number = 1; number < NSIG; ++number) {
    // A worker ignores Ctrl-C for its own reasons, and ThreadSanitizer has handlers of its own.
    struct sigaction action {};
    if (number == SIGINT || sigaction(number, nullptr, &action) != 0) continue;
    first_actions[number] = {reinterpret_cast<std::uintptr_t>(action.sa_handler),
                             static_cast<unsigned>(action.sa_flags)};
  }
  actions = first_actions;
  LINSIFT_LIBC(signal)(SIGPIPE, SIG_IGN);
}

void reset_signals() {
  if (std::exchange(actions_changed, false)) actions = first_actions;
}

void raise_broken_pipe() {
  if ((sim::self().blocked_signals & bit_of(SIGPIPE)) == 0) deliver(SIGPIPE, sim::self());
}

std::optional<long> signal_call(const SystemCall& call) {
  switch (call.number) {
    case SYS_rt_sigaction:
      return set_action(call.integer(0), call.pointer<SignalAction>(1),
                        call.pointer<SignalAction>(2));
    case SYS_rt_sigprocmask:
      return set_mask(call.integer(0), call.pointer<std::uint64_t>(1),
                      call.pointer<std::uint64_t>(2));
    case SYS_sigaltstack:
      if (call.in[1] != 0) *call.pointer<stack_t>(1) = {nullptr, SS_DISABLE, 0};
      return 0;
    case SYS_kill:
      return send_to_process(call, call.integer(1));
    case SYS_tgkill:
      if (is_this_process(call.integer(0)) && call.integer(1) != thread_id())
        refuse("tgkill of another thread");
      return send_to_process(call, call.integer(2));
    case SYS_alarm:
      return set_alarm(call.integer(0) != 0, SIGALRM);
    case SYS_setitimer:
      return set_interval_timer(call);
    default:
      return std::nullopt;
  }
}

LINSIFT_STAND_IN(long, sigaction, (int n, const struct sigaction* a, struct sigaction* old),
                 (n, a, old), with_errno(set_libc_action(n, a, old)))
LINSIFT_STAND_IN(long, signal, (int n, std::uintptr_t h), (n, h), with_errno(set_handler(n, h)))
LINSIFT_STAND_IN(long, raise, (int n), (n), with_errno(deliver(n, sim::self())))
LINSIFT_STAND_IN(long, pthread_kill, (pthread_t h, int n), (h, n), -send_to_thread(h, n))
LINSIFT_SYSTEM_CALL(kill)
LINSIFT_SYSTEM_CALL(alarm)
LINSIFT_SYSTEM_CALL(sigaltstack)

}  // namespace linsift::scheduler::sys
