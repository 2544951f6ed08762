#include "runtime/runtime.h"

#include "runtime/contexts.h"
#include "runtime/events.h"

namespace linsift::scheduler {

constinit Mode mode;
Runtime rt;

void end_run(End end, std::string_view message) {
  mode.simulating = false;
  rt.execution.end = end;
  rt.execution.message = message;
  if (end == End::kStepLimit && !rt.recording) rt.trace = {};
  if (end == End::kStepLimit || rt.recording) rt.trace.failure = stack_here();
  contexts::escape();
}

}  // namespace linsift::scheduler
