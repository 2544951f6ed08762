// Waiting for descriptors: poll, select, epoll and timerfd.
#include <poll.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/select.h>
#include <sys/timerfd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <span>

#include "system/descriptors.h"

namespace linsift::scheduler::sys {
namespace {

constexpr Time kMillisecond = 1'000'000;
constexpr Time kSecond = 1000 * kMillisecond;

// How often any of them has changed in this run. Like all that a step writes, it is rewound.
constinit std::uint64_t descriptors = 0;
constinit bool has_timers = false;

timespec as_timespec(Time time) { return {time / kSecond, time % kSecond}; }
Time after(Time duration) { return duration == 0 ? kAtOnce : sim::deadline_after(duration); }
Time in_milliseconds(int count) { return count < 0 ? kNever : after(count * kMillisecond); }

std::optional<Time> in_time(const timespec* duration) {
  if (duration == nullptr) return kNever;
  if (!is_valid(*duration) || duration->tv_sec < 0) return std::nullopt;
  return after(nanoseconds(*duration));
}

// With nothing to wait for, it is the usual sleep of C code.
long wait_for_any(Attempt how, bool has_descriptors, absl::FunctionRef<long()> count_ready) {
  if (!has_descriptors) {
    sim::sleep_until(how.deadline);
    return 0;
  }
  const long ready = keep_trying(how, [&] {
    const long count = count_ready();
    return count == 0 ? -EAGAIN : count;
  });
  return ready == -EAGAIN ? 0 : ready;
}

bool leads_outside(int descriptor, std::string_view call) {
  return medium_of(descriptor, call, false) == Medium::kChannel && channel_of(descriptor).outside;
}

long poll_for(std::span<pollfd> all, std::optional<Time> deadline) {
  if (!deadline) return -EINVAL;
  Attempt how{.deadline = *deadline, .changes = false, .name = "poll"};
  for (const pollfd& each : all) how.outside |= leads_outside(each.fd, how.name);
  output(all.data(), all.size());
  return wait_for_any(how, !all.empty(), [&] {
    const long count = real(SYS_poll, all.data(), all.size(), 0);
    for (const pollfd& each : all) {
      if (each.revents != 0) sim::acquire(address_of(&channel_of(each.fd)));
    }
    return count;
  });
}

long select_for(const SystemCall& call, std::optional<Time> deadline) {
  const int count = call.integer(0);
  if (!deadline || count < 0) return -EINVAL;
  Attempt how{.deadline = *deadline, .changes = false, .name = "select"};
  const int end = std::min(count, FD_SETSIZE);
  const std::size_t bytes = (end + 63) / 64 * sizeof(std::uint64_t);
  std::array<fd_set, 3> asked{};
  const auto each_member = [&](const std::array<fd_set, 3>& sets, auto visit) {
    for (int number = 0; number < end; ++number) {
      if (std::ranges::any_of(sets, [&](const fd_set& set) { return FD_ISSET(number, &set); })) {
        visit(number);
      }
    }
  };
  for (int i = 0; i < 3; ++i) {
    if (const char* set = output(call.pointer<char>(i + 1), bytes))
      std::memcpy(&asked[i], set, bytes);
  }
  each_member(asked, [&](int number) { how.outside |= leads_outside(number, how.name); });
  std::array<fd_set, 3> ready{};
  const long result = wait_for_any(how, end > 0, [&] {
    timeval at_once{};
    ready = asked;
    return real(SYS_select, end, &ready[0], &ready[1], &ready[2], &at_once);
  });
  if (result < 0) return result;
  each_member(ready, [](int number) { sim::acquire(address_of(&channel_of(number))); });
  for (int i = 0; i < 3; ++i) {
    if (void* set = call.pointer(i + 1)) std::memcpy(set, &ready[i], bytes);
  }
  return result;
}

// Linux leaves the time that was not slept.
long select_with_timeval(const SystemCall& call) {
  auto* const time = output(call.pointer<timeval>(4));
  if (time == nullptr) return select_for(call, kNever);
  const timespec duration{time->tv_sec + time->tv_usec / 1'000'000,
                          time->tv_usec % 1'000'000 * 1000};
  const std::optional<Time> deadline = in_time(&duration);
  const long result = select_for(call, deadline);
  if (deadline && deadline != kNever) {
    const timespec left = as_timespec(std::max<Time>(*deadline - sim::now(), 0));
    *time = {left.tv_sec, left.tv_nsec / 1000};
  }
  return result;
}

long control_poller(const SystemCall& call) {
  const int poller = call.integer(0);
  const int member = call.integer(2);
  if (call.integer(1) == EPOLL_CTL_ADD) {
    channel_of(poller).outside |= leads_outside(member, "epoll_ctl");
    note_member(poller, member);
  }
  return keep_trying({}, [&] {
    sim::release(address_of(&channel_of(poller)));
    return machine::perform(call);
  });
}

long wait_on_poller(const SystemCall& call, std::optional<Time> deadline) {
  const int poller = call.integer(0);
  if (!deadline) return -EINVAL;
  const Attempt how{*deadline, true, leads_outside(poller, "epoll_wait"), "epoll_wait"};
  auto* const events = output(call.pointer<epoll_event>(1), std::max(call.integer(2), 0));
  const long count =
      wait_for_any(how, true, [&] { return real(SYS_epoll_wait, poller, events, call.in[2], 0); });
  if (count > 0) {
    sim::acquire(address_of(&channel_of(poller)));
    acquire_members(poller);
  }
  return count;
}

long create_timer(clockid_t clock, int flags) {
  static_assert(int{TFD_NONBLOCK} == EFD_NONBLOCK && int{TFD_CLOEXEC} == EFD_CLOEXEC);
  const bool is_known = wait_deadline_of(clock, nullptr) || clock == CLOCK_BOOTTIME;
  if (!is_known || (flags & ~(TFD_NONBLOCK | TFD_CLOEXEC)) != 0) return -EINVAL;
  Channel& timer = new_channel();
  timer.clock = clock;
  *output(&has_timers) = true;
  return adopt(real(SYS_eventfd2, 0, flags), &timer);
}

void tell_timer(const Channel& timer, itimerspec* into) {
  if (into == nullptr) return;
  *output(into) = {as_timespec(timer.interval),
                   as_timespec(timer.due == kNever ? 0 : timer.due - sim::now())};
}

long get_timer(int descriptor, itimerspec* into) {
  const Channel& timer = channel_of(descriptor);
  if (!timer.clock) return -EINVAL;
  return keep_trying({.changes = false}, [&] { return tell_timer(timer, into), 0L; });
}

long set_timer(int descriptor, int flags, const itimerspec& wanted, itimerspec* old) {
  Channel& timer = channel_of(descriptor);
  if (!timer.clock || !in_time(&wanted.it_value) || !in_time(&wanted.it_interval)) return -EINVAL;
  return keep_trying({}, [&] {
    tell_timer(timer, old);
    std::uint64_t unread = 0;
    if (std::exchange(timer.readable, false)) real(SYS_read, descriptor, &unread, sizeof unread);
    const Time value = nanoseconds(wanted.it_value);
    timer.interval = nanoseconds(wanted.it_interval);
    timer.due = value == 0                         ? kNever
                : (flags & TFD_TIMER_ABSTIME) != 0 ? *deadline_of(*timer.clock, &wanted.it_value)
                                                   : sim::deadline_after(value);
    sim::release(address_of(&timer));
    return 0L;
  });
}

// Lets the timers that are due become readable, and answers when the next one will.
Time expire_timers() {
  Time next = kNever;
  if (!has_timers) return next;
  each_timer([&](int descriptor, Channel& timer) {
    if (timer.due <= sim::now()) {
      const Time count = timer.interval == 0 ? 1 : 1 + (sim::now() - timer.due) / timer.interval;
      const bool repeats = timer.interval != 0 && timer.interval < (kNever - timer.due) / count;
      timer.due = repeats ? timer.due + count * timer.interval : kNever;
      timer.readable = true;
      real(SYS_write, descriptor, &count, sizeof count);
    }
    if (!timer.readable) next = std::min(next, timer.due);
  });
  return next;
}

}  // namespace

long keep_trying(const Attempt& how, absl::FunctionRef<long()> attempt) {
  const Access change = access_to(AccessKind::kNotify, &descriptors);
  const Access look = access_to(AccessKind::kLoad, &descriptors);
  if (has_timers && how.deadline == kAtOnce) sim::read_clock();  // A loop may be waiting for one.
  for (bool again = false;; again = true) {
    sim::begin_access(change);
    const Time next_timer = expire_timers();
    const long result = attempt();
    if (result != -EAGAIN && how.changes) {
      sim::end_access(change, {++descriptors, true});
      sim::wake(AccessKind::kWait, change.address);
      return result;
    }
    again&& result == -EAGAIN ? sim::end_retry(look) : sim::end_access(look, {descriptors});
    if (result != -EAGAIN || how.deadline <= sim::now()) return result;
    // The outside tells nobody of a change, so it is given a moment, and asked again.
    if (how.outside && !rt.threads.enabled().has_several())
      real_blocking({SYS_poll, {0, 0, 1}}, how.name);
    const Time due =
        std::min({how.deadline, next_timer, how.outside ? sim::now() + kMillisecond : kNever});
    sim::wait({access_to(AccessKind::kWait, &descriptors), due});
  }
}

std::optional<long> waiting_call(const SystemCall& call) {
  const auto polled = [&] {
    return std::span(call.pointer<pollfd>(0), static_cast<unsigned>(call.in[1]));
  };
  switch (call.number) {
    case SYS_poll:
      return poll_for(polled(), in_milliseconds(call.integer(2)));
    case SYS_ppoll:
      return poll_for(polled(), in_time(call.pointer<timespec>(2)));
    case SYS_select:
      return select_with_timeval(call);
    case SYS_pselect6:
      return select_for(call, in_time(call.pointer<timespec>(4)));
    case SYS_epoll_ctl:
      return control_poller(call);
    case SYS_epoll_wait:
    case SYS_epoll_pwait:
      return wait_on_poller(call, in_milliseconds(call.integer(3)));
    case SYS_epoll_pwait2:
      return wait_on_poller(call, in_time(call.pointer<timespec>(3)));
    case SYS_timerfd_create:
      return create_timer(call.integer(0), call.integer(1));
    case SYS_timerfd_settime:
      return set_timer(call.integer(0), call.integer(1), *call.pointer<itimerspec>(2),
                       call.pointer<itimerspec>(3));
    case SYS_timerfd_gettime:
      return get_timer(call.integer(0), call.pointer<itimerspec>(1));
    default:
      return std::nullopt;
  }
}

LINSIFT_SYSTEM_CALL(poll)
LINSIFT_SYSTEM_CALL(ppoll)
LINSIFT_SYSTEM_CALL(select)
LINSIFT_SYSTEM_CALL_AS(pselect, SYS_pselect6)
LINSIFT_SYSTEM_CALL(epoll_ctl)
LINSIFT_SYSTEM_CALL(epoll_wait)
LINSIFT_SYSTEM_CALL(epoll_pwait)
LINSIFT_SYSTEM_CALL(timerfd_create)
LINSIFT_SYSTEM_CALL(timerfd_settime)
LINSIFT_SYSTEM_CALL(timerfd_gettime)

}  // namespace linsift::scheduler::sys
