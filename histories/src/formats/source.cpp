// Reads a descriptor against a deadline, which zlib's own gzread() cannot do, and inflates it.
#include "formats/source.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <memory>
#include <new>
#include <system_error>

#include "formats/bad_input.h"

namespace linsift::histories {
namespace {

using Deadline = std::optional<std::chrono::steady_clock::time_point>;

[[noreturn]] void refuse_errno(const std::string& action) {
  throw BadInput(action + std::generic_category().message(errno));
}

class File {
 public:
  // Without O_NONBLOCK, opening a named pipe would wait for its writer.
  File(const std::string& path, Deadline deadline)
      : descriptor_(path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                : open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)),
        deadline_(deadline) {
    if (descriptor_ < 0) refuse_errno("cannot open: ");
  }
  File(const File&) = delete;
  ~File() {
    if (gzipped_) inflateEnd(&stream_);
    close(descriptor_);
  }

  std::size_t read(std::span<char> buffer) {
    if (!started_) start();
    if (gzipped_) return read_gzipped(buffer);
    const std::size_t held = std::min<std::size_t>(stream_.avail_in, buffer.size());
    std::memcpy(buffer.data(), stream_.next_in, held);
    stream_.next_in += held;
    stream_.avail_in -= static_cast<uInt>(held);
    return held + fill(buffer.subspan(held));
  }

 private:
  void start() {
    started_ = true;
    refill(2);
    gzipped_ = stream_.avail_in == 2 && raw_[0] == '\x1f' && raw_[1] == '\x8b';
    if (gzipped_ && inflateInit2(&stream_, 16 + MAX_WBITS) != Z_OK) throw std::bad_alloc();
  }

  void refill(std::size_t count) {
    stream_.next_in = reinterpret_cast<Bytef*>(raw_.data());
    stream_.avail_in = static_cast<uInt>(fill(std::span(raw_).first(count)));
  }

  // A file may be several gzip members, one after another, and then a tape's padding.
  std::size_t read_gzipped(std::span<char> buffer) {
    stream_.next_out = reinterpret_cast<Bytef*>(buffer.data());
    stream_.avail_out = static_cast<uInt>(buffer.size());
    while (stream_.avail_out > 0) {
      if (stream_.avail_in == 0) refill(raw_.size());
      if (between_members_) {
        if (stream_.avail_in == 0 || *stream_.next_in == 0) break;
        inflateReset(&stream_);
      }
      const int status = inflate(&stream_, Z_NO_FLUSH);
      between_members_ = status == Z_STREAM_END;
      if (status != Z_OK && !between_members_)
        throw BadInput("the gzip data is cut off or damaged");
    }
    return buffer.size() - stream_.avail_out;
  }

  // Short only at the end, since callers scan all that they hold each time that they get more.
  std::size_t fill(std::span<char> buffer) {
    std::size_t filled = 0;
    while (filled < buffer.size() && !ended_) {
      if (!wait()) continue;
      const ssize_t count = ::read(descriptor_, buffer.data() + filled, buffer.size() - filled);
      if (count < 0 && errno != EINTR && errno != EAGAIN) refuse_errno("cannot read: ");
      ended_ = count == 0;
      filled += std::max<ssize_t>(count, 0);
    }
    return filled;
  }

  // Whether a read would go ahead now.
  bool wait() const {
    std::int64_t milliseconds = 60'000;
    if (deadline_) {
      const auto left = *deadline_ - std::chrono::steady_clock::now();
      if (left <= left.zero()) throw OverBudget("time");
      milliseconds =
          std::min(milliseconds, std::chrono::ceil<std::chrono::milliseconds>(left).count());
    }
    pollfd wanted = {descriptor_, POLLIN, 0};
    return poll(&wanted, 1, static_cast<int>(milliseconds)) > 0;
  }

  int descriptor_;
  Deadline deadline_;
  bool started_ = false;
  bool ended_ = false;
  bool gzipped_ = false;
  bool between_members_ = false;
  z_stream stream_ = {};  // Its input is what is left of raw_, whether gzipped or not.
  std::array<char, 1 << 14> raw_ = {};
};

}  // namespace

Source open_file(const std::string& path, Deadline deadline) {
  return [file = std::make_shared<File>(path, deadline)](std::span<char> buffer) {
    return file->read(buffer);
  };
}

}  // namespace linsift::histories
