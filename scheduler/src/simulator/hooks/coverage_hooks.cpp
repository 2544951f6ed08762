// The hook that -fsanitize-coverage=trace-pc puts at the start of every basic block.
#include "runtime/sim.h"

namespace linsift::scheduler {

LINSIFT_EXPORT(void, __sanitizer_cov_trace_pc) { sim::enter_block(LINSIFT_CALLER); }

}  // namespace linsift::scheduler
