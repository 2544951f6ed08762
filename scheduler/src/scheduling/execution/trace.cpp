// Finds the events of a trace.
#include "execution/trace.h"

#include <algorithm>

namespace linsift::scheduler {

const Event* find_event(const Trace& trace, std::uint32_t number) {
  const auto found =
      std::partition_point(trace.events.begin(), trace.events.end(),
                           [&](const Event& event) { return event.number < number; });
  return found != trace.events.end() && found->number == number ? &*found : nullptr;
}

}  // namespace linsift::scheduler
