// The monitor of each kind of container. Every operation that they are given is understood.
#pragma once

#include "monitors/monitor.h"
#include "monitors/subject.h"
#include "monitors/timeline.h"

namespace linsift::checker::monitors {

// A queue, a stack or a priority queue.
MonitorAnswer monitor_collection(const Subject& subject, const Timeline& timeline);
MonitorAnswer monitor_set(const Subject& subject, const Timeline& timeline);
MonitorAnswer monitor_grow_only_set(const Subject& subject, const Timeline& timeline);
// Needs has_distinct_writes().
MonitorAnswer monitor_register(const Subject& subject, const Timeline& timeline);
MonitorAnswer monitor_counter(const Subject& subject, const Timeline& timeline);

// These two take any operations, and come before the cost of a timeline.

// Whether no two operations may store one value in the register, and none its first value.
bool has_distinct_writes(const Subject& subject);
// Accepts, in one pass, most legal histories of a set that insert each key at most once. False
// says nothing.
bool is_plainly_legal_set(const Subject& subject);

}  // namespace linsift::checker::monitors
