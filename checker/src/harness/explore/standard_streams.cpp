#include "explore/standard_streams.h"

#include <fcntl.h>
#include <stdio_ext.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <iostream>
#include <utility>

namespace linsift::checker {

StandardStreams::StandardStreams()
    : nowhere_(open("/dev/null", O_WRONLY | O_CLOEXEC)),
      kept_(memfd_create("output", MFD_CLOEXEC)) {
  send_output();
  struct stat input {};
  if (fstat(STDIN_FILENO, &input) != 0 || !S_ISREG(input.st_mode)) return;
  // It is opened again, as workers would otherwise share one position.
  input_start_ = lseek(STDIN_FILENO, 0, SEEK_CUR);
  const int own = open("/proc/self/fd/0", O_RDONLY);
  dup2(own, STDIN_FILENO);
  close(own);
}

StandardStreams::~StandardStreams() {
  close(nowhere_);
  close(kept_);
}

void StandardStreams::keep_output(bool keeps) {
  if (std::exchange(keeps_, keeps) != keeps) send_output();
}

// What is kept is not buffered, so that a crash loses none of it.
void StandardStreams::send_output() const {
  static std::array<char, BUFSIZ> buffer;
  __fpurge(stdout);
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) dup2(keeps_ ? kept_ : nowhere_, stream);
  std::setvbuf(stdout, keeps_ ? nullptr : buffer.data(), keeps_ ? _IONBF : _IOFBF, buffer.size());
}

void StandardStreams::rewind() const {
  __fpurge(stdout);
  __fpurge(stdin);
  std::clearerr(stdin);
  std::cin.clear();
  if (input_start_ >= 0) lseek(STDIN_FILENO, input_start_, SEEK_SET);
  if (keeps_ && ftruncate(kept_, 0) == 0) lseek(kept_, 0, SEEK_SET);
}

std::string StandardStreams::output() const {
  constexpr off_t kMostShown = 16 << 10;
  if (!keeps_) return "";
  const off_t start = std::max<off_t>(lseek(kept_, 0, SEEK_END) - kMostShown, 0);
  std::string text(kMostShown, '\0');
  text.resize(std::max<ssize_t>(pread(kept_, text.data(), text.size(), start), 0));
  return start == 0 ? text : "...\n" + text.substr(text.find('\n') + 1);
}

}  // namespace linsift::checker
