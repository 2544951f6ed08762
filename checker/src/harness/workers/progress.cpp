#include "workers/progress.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "text/escape.h"
#include "text/quantity.h"

namespace linsift::checker {
namespace {

using histories::counted;
using histories::grouped;
using Clock = std::chrono::steady_clock;

bool on_terminal() {
  const char* const kind = std::getenv("TERM");
  return isatty(STDERR_FILENO) != 0 && (kind == nullptr || std::string_view(kind) != "dumb");
}

// A line that wrapped could not be wiped.
std::size_t room() {
  winsize size = {};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 10 ? size.ws_col - 4U : 76;
}

}  // namespace

Progress::Progress(std::string_view test)
    : test_(histories::abbreviated(test, 24)),
      terminal_(on_terminal()),
      start_(Clock::now()),
      next_(start_ + std::chrono::seconds(terminal_ ? 1 : 10)) {}

Progress::~Progress() {
  if (drawn_) std::fputs("\r\x1b[K", stderr);
}

void Progress::show(std::string_view activity, std::uint64_t done, std::uint64_t total) {
  const Clock::time_point now = Clock::now();
  if (now < next_) return;
  next_ = now + std::chrono::milliseconds(terminal_ ? 100 : 30'000);
  std::string line = test_ + ": " + std::string(activity) + ", ";
  if (done > total) total = 0;  // It was an estimate.
  if (total != 0) line += grouped(done) + " of ";
  line += counted(total != 0 ? total : done, "execution") + ", " +
          std::to_string((now - start_) / std::chrono::seconds(1)) + " s";
  if (!terminal_) {
    std::fprintf(stderr, "linsift: %s\n", line.c_str());
    return;
  }
  std::fprintf(stderr, "\r%s\x1b[K", histories::abbreviated(line, room()).c_str());
  drawn_ = true;
}

}  // namespace linsift::checker
