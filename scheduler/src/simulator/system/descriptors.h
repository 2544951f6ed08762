// The descriptors of a run.
//
// Pipes, socket pairs, eventfds and epoll sets are the kernel's own, so they behave as they really
// do, but they are only ever tried: a thread that would block waits in the scheduler. A timerfd is
// an eventfd that is written when the virtual clock passes its time.
#pragma once

#include "absl/functional/function_ref.h"
#include "system/calls.h"

namespace linsift::scheduler::sys {

// What one or more descriptors that can be waited on lead to. Its address is what they synchronise
// by.
struct Channel {
  int descriptors = 0;
  bool outside = false;  // Another process may feed it.
  // Of a timer.
  std::optional<clockid_t> clock = {};
  Time due = kNever;
  Time interval = 0;
  bool readable = false;
};

enum class Medium : std::uint8_t { kFile, kOutput, kEntropy, kChannel };

// `call` is about to use the descriptor, which may end the run if it leads outside.
Medium medium_of(int descriptor, std::string_view call, bool writes);
// Of a kChannel.
Channel& channel_of(int descriptor);
// Takes on what a system call answered, and answers the number that the program is to see.
long adopt(long descriptor, Channel* channel = nullptr);
Channel& new_channel();

// A step on the kernel's objects, which all count as one variable. `attempt` answers -EAGAIN if
// it would have to wait, and is then repeated after each change, until the deadline.
struct Attempt {
  Time deadline = kAtOnce;
  bool changes = true;
  bool outside = false;
  std::string_view name = {};
};
long keep_trying(const Attempt& how, absl::FunctionRef<long()> attempt);

// Calls `visit` with each timer's descriptor.
void each_timer(absl::FunctionRef<void(int descriptor, Channel& timer)> visit);
// What the members of an epoll set have released.
void acquire_members(int poller);
void note_member(int poller, int member);

}  // namespace linsift::scheduler::sys
