#include "explore/debugger.h"

#include <cstdio>
#include <string>

#include "explore/replay.h"
#include "output/save.h"
#include "text/escape.h"

namespace linsift::checker {

absl::Status prepare_debugger(const Options& options) {
  constexpr char kScript[] =
#include "explore/threads.gdb.inc"
      ;
  const bool attached = debugger_attached();
  if (!attached && options.break_at == 0U) return absl::OkStatus();
  const absl::StatusOr<std::string> path =
      save_file(options.out, "threads", kScript, ".gdb", kScript);
  if (!attached) {
    return absl::InvalidArgumentError(
        "--break-at stops in a debugger, and none is attached: put `gdb " +
        (path.ok() ? "-x " + histories::shell_quote(*path) + " " : "") +
        "--args` before the command");
  }
  if (path.ok()) {
    std::fprintf(stderr,
                 "In gdb, `source %s` selects your frame, and adds `linsift threads` and `linsift "
                 "thread N`.\n",
                 histories::printable(*path).c_str());
  }
  return absl::OkStatus();
}

}  // namespace linsift::checker
