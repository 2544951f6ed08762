// Reading, writing, sending and receiving, and the other calls on sockets.
#include <arpa/inet.h>
#include <fcntl.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <span>
#include <string>

#include "absl/container/inlined_vector.h"
#include "system/descriptors.h"

namespace linsift::scheduler::sys {
namespace {

// Any of those calls, in the form of the most general.
struct Transfer {
  std::span<iovec> parts() const { return {message->msg_iov, message->msg_iovlen}; }

  std::string_view name;
  int descriptor;
  bool writes;
  msghdr* message;
  std::optional<int> socket_flags = {};
  bool has_own_buffer = false;  // On the stand-in's stack.
};

// As sendmsg or recvmsg would take it, or else writev or readv.
SystemCall call_for(const Transfer& transfer) {
  if (transfer.socket_flags) {
    return {transfer.writes ? SYS_sendmsg : SYS_recvmsg,
            {transfer.descriptor, word(transfer.message), *transfer.socket_flags & ~MSG_WAITALL}};
  }
  return {
      transfer.writes ? SYS_writev : SYS_readv,
      {transfer.descriptor, word(transfer.message->msg_iov), word(transfer.message->msg_iovlen)}};
}

// Of a call that waits if the descriptor is a blocking one.
long try_on_channel(const SystemCall& call, std::string_view name, bool writes, bool may_wait) {
  const int descriptor = call.integer(0);
  Channel& channel = channel_of(descriptor);
  timeval patience{};
  socklen_t size = sizeof patience;
  real(SYS_getsockopt, descriptor, SOL_SOCKET, writes ? SO_SNDTIMEO : SO_RCVTIMEO, &patience,
       &size);
  const Time limit = nanoseconds({patience.tv_sec, patience.tv_usec * 1000});
  may_wait &= (real(SYS_fcntl, descriptor, F_GETFL) & O_NONBLOCK) == 0;
  const Time deadline = !may_wait ? kAtOnce : limit != 0 ? sim::deadline_after(limit) : kNever;
  return keep_trying({deadline, true, channel.outside, name}, [&] {
    const long flags = real(SYS_fcntl, descriptor, F_GETFL);
    if (flags < 0) return flags;
    real(SYS_fcntl, descriptor, F_SETFL, flags | O_NONBLOCK);
    const long result = machine::perform(call);
    real(SYS_fcntl, descriptor, F_SETFL, flags);
    if (result < 0) return result;
    writes ? sim::release(address_of(&channel)) : sim::acquire(address_of(&channel));
    channel.readable = false;
    return result;
  });
}

// A blocking write, or a read with MSG_WAITALL, goes on until it is whole.
long transfer_on_channel(const Transfer& transfer) {
  const int flags = transfer.socket_flags.value_or(0);
  const bool wants_all = transfer.writes || (flags & (MSG_WAITALL | MSG_PEEK)) == MSG_WAITALL;
  absl::InlinedVector<iovec, 8> parts(transfer.parts().begin(), transfer.parts().end());
  msghdr message = *transfer.message;
  message.msg_iov = parts.data();
  Transfer rest = transfer;
  rest.message = &message;
  long total = 0;
  do {
    long done = try_on_channel(call_for(rest), rest.name, rest.writes, (flags & MSG_DONTWAIT) == 0);
    if (done == -EPIPE && (flags & MSG_NOSIGNAL) == 0) raise_broken_pipe();
    if (done <= 0) return total > 0 ? total : done;
    if (total == 0 && !transfer.writes) {
      transfer.message->msg_namelen = message.msg_namelen;
      transfer.message->msg_controllen = message.msg_controllen;
      transfer.message->msg_flags = message.msg_flags;
    }
    total += done;
    message.msg_controllen = 0;
    for (; message.msg_iovlen > 0; ++message.msg_iov, --message.msg_iovlen) {
      iovec& part = *message.msg_iov;
      const std::size_t taken = std::min<std::size_t>(part.iov_len, done);
      part = {static_cast<char*>(part.iov_base) + taken, part.iov_len - taken};
      done -= static_cast<long>(taken);
      if (part.iov_len > 0) break;
    }
  } while (wants_all && message.msg_iovlen > 0);
  return total;
}

std::string address_text(const void* address, std::size_t size) {
  sockaddr_storage any{};
  if (address != nullptr) std::memcpy(&any, address, std::min(size, sizeof any - 1));
  const auto& local = reinterpret_cast<const sockaddr_un&>(any);
  if (any.ss_family == AF_UNIX) return local.sun_path + (local.sun_path[0] == '\0' ? 1 : 0);
  const auto& old = reinterpret_cast<const sockaddr_in&>(any);
  const void* host = &old.sin_addr;
  if (any.ss_family == AF_INET6) host = &reinterpret_cast<const sockaddr_in6&>(any).sin6_addr;
  std::array<char, INET6_ADDRSTRLEN> text{};
  if (LINSIFT_LIBC(inet_ntop)(any.ss_family, host, text.data(), text.size()) == nullptr)
    return "a socket";
  return text.data() + (" port " + std::to_string(ntohs(old.sin_port)));
}

long carry_out(const Transfer& transfer) {
  const Medium medium = medium_of(transfer.descriptor, transfer.name, transfer.writes);
  if (transfer.writes && transfer.message->msg_name != nullptr) {
    sim::reach_outside("send to " +
                       address_text(transfer.message->msg_name, transfer.message->msg_namelen));
  }
  // The buffers of the C library's streams are under its own locks, and are not rewound.
  const bool is_users = !transfer.has_own_buffer && !sim::modules().is_system(sim::self().site);
  long size = 0;
  for (const iovec& part : transfer.parts()) {
    size += static_cast<long>(part.iov_len);
    if (medium == Medium::kEntropy && !transfer.writes) {
      fill_with_entropy(part.iov_base, part.iov_len, is_users);
    } else if (is_users && transfer.writes) {
      sim::plain(address_of(part.iov_base), part.iov_len, false);
    } else if (is_users) {
      output(static_cast<char*>(part.iov_base), part.iov_len);
    }
  }
  if (medium == Medium::kEntropy) return size;
  const long result = medium == Medium::kChannel ? transfer_on_channel(transfer)
                                                 : real_blocking(call_for(transfer), transfer.name);
  std::size_t left = is_users && !transfer.writes ? std::max(result, 0L) : 0;
  for (const iovec& part : transfer.parts()) {
    sim::plain(address_of(part.iov_base), std::min(left, part.iov_len), true);
    left -= std::min(left, part.iov_len);
  }
  return result;
}

long transfer_buffer(const SystemCall& call, std::string_view name, bool writes, bool on_socket) {
  iovec part{call.pointer(1), static_cast<std::size_t>(call.in[2])};
  msghdr message{};
  message.msg_iov = &part;
  message.msg_iovlen = 1;
  if (!on_socket) return carry_out({name, call.integer(0), writes, &message});
  message.msg_name = call.pointer(4);
  auto* const size = writes || call.in[4] == 0 ? nullptr : output(call.pointer<socklen_t>(5));
  message.msg_namelen = size != nullptr ? *size : call.integer(5);
  const long result = carry_out({name, call.integer(0), writes, &message, call.integer(3)});
  if (size != nullptr) *size = message.msg_namelen;
  return result;
}

long transfer_parts(const SystemCall& call, std::string_view name, bool writes) {
  if (call.integer(2) < 0) return -EINVAL;
  msghdr message{};
  message.msg_iov = call.pointer<iovec>(1);
  message.msg_iovlen = call.integer(2);
  return carry_out({name, call.integer(0), writes, &message});
}

long write_event(int descriptor, std::uint64_t value) {
  iovec part{&value, sizeof value};
  msghdr message{};
  message.msg_iov = &part;
  message.msg_iovlen = 1;
  return std::min(carry_out({"eventfd_write", descriptor, true, &message, std::nullopt, true}), 0L);
}

long use_address(const SystemCall& call, std::string_view name) {
  const std::string address = address_text(call.pointer(1), call.integer(2));
  // The C library asks this cache of names first, and does as well without it.
  if (address.ends_with("/nscd/socket")) return -ENOENT;
  sim::reach_outside(std::string(name) + " to " + address);
  return keep_trying({}, [&] { return real_blocking(call, name); });
}

}  // namespace

std::optional<long> transfer_call(const SystemCall& call) {
  switch (call.number) {
    case SYS_read:
      return transfer_buffer(call, "read", false, false);
    case SYS_write:
      return transfer_buffer(call, "write", true, false);
    case SYS_recvfrom:
      return transfer_buffer(call, "recv", false, true);
    case SYS_sendto:
      return transfer_buffer(call, "send", true, true);
    case SYS_readv:
      return transfer_parts(call, "readv", false);
    case SYS_writev:
      return transfer_parts(call, "writev", true);
    case SYS_recvmsg:
      return carry_out(
          {"recvmsg", call.integer(0), false, call.pointer<msghdr>(1), call.integer(2)});
    case SYS_sendmsg:
      return carry_out(
          {"sendmsg", call.integer(0), true, call.pointer<msghdr>(1), call.integer(2)});
    case SYS_shutdown:
      medium_of(call.integer(0), "shutdown", true);
      return try_on_channel(call, "shutdown", true, false);
    case SYS_connect:
      return use_address(call, "connect");
    case SYS_bind:
      return use_address(call, "bind");
    case SYS_accept:
    case SYS_accept4:
      medium_of(call.integer(0), "accept", false);
      return adopt(try_on_channel(call, "accept", false, true), &channel_of(call.integer(0)));
    default:
      return std::nullopt;
  }
}

LINSIFT_SYSTEM_CALL(read)
LINSIFT_SYSTEM_CALL(write)
LINSIFT_SYSTEM_CALL(readv)
LINSIFT_SYSTEM_CALL(writev)
LINSIFT_SYSTEM_CALL(recvfrom)
LINSIFT_SYSTEM_CALL(sendto)
LINSIFT_SYSTEM_CALL(recvmsg)
LINSIFT_SYSTEM_CALL(sendmsg)
LINSIFT_SYSTEM_CALL(shutdown)
LINSIFT_SYSTEM_CALL(connect)
LINSIFT_SYSTEM_CALL(bind)
LINSIFT_SYSTEM_CALL(accept)
LINSIFT_SYSTEM_CALL(accept4)
LINSIFT_STAND_IN(long, recv, (long a, long b, long c, long d), (a, b, c, d),
                 with_errno(simulate({SYS_recvfrom, {a, b, c, d}})))
LINSIFT_STAND_IN(long, send, (long a, long b, long c, long d), (a, b, c, d),
                 with_errno(simulate({SYS_sendto, {a, b, c, d}})))
LINSIFT_STAND_IN(long, eventfd_read, (long a, long to), (a, to),
                 std::min(with_errno(simulate({SYS_read, {a, to, sizeof(std::uint64_t)}})), 0L))
LINSIFT_STAND_IN(long, eventfd_write, (int a, std::uint64_t value), (a, value),
                 with_errno(write_event(a, value)))

}  // namespace linsift::scheduler::sys
