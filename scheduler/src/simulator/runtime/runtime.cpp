#include "runtime/runtime.h"

#include <cstdio>
#include <cstdlib>

#include "runtime/contexts.h"

namespace linsift::scheduler {

constinit Mode mode;
Runtime rt;

void end_run(End end, std::string_view message) {
  mode.simulating = false;
  rt.execution.end = end;
  rt.execution.message = message;
  rt.tracer.note_end(end);
  contexts::escape();
}

void check_failed(const char* condition, const char* file, int line) {
  mode = {};
  std::fprintf(stderr, "linsift: internal check failed at %s:%d: %s\n", file, line, condition);
  std::abort();
}

}  // namespace linsift::scheduler
