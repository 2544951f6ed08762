#include "execution/engine.h"

// Defined by the fibers library, which the stress build does not link.
extern "C" [[gnu::weak]] linsift::scheduler::Engine* linsift_fiber_engine();

namespace linsift::scheduler {

Engine* engine() { return linsift_fiber_engine != nullptr ? linsift_fiber_engine() : nullptr; }

}  // namespace linsift::scheduler
