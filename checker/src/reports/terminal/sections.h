// The parts of a report. Each is indented lines, safe to print, and is empty if it has nothing to
// say of this failure.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "terminal/wording.h"

namespace linsift::checker {

struct Section {
  std::string heading;
  std::string text;
  bool copyable = false;  // It is a command, or a line to paste.
};

// After a blank line. Nothing if it has no text.
std::string section_text(const Section& section, bool color);

// What follows it on a line points at the fault.
inline constexpr char kMarker[] = "<-- ";

// A sentence for each rare but legal event that the failure needs, such as a spurious wake-up.
std::vector<std::string> needs(const Wording& words);
// The wait that says most: the failing thread's, or one that is not a join. Null if there is none.
const scheduler::Wait* telling_wait(const Failure& failure, const scheduler::Trace& trace);

// The operations with their results, a column per thread.
Section scenario_section(const Wording& words);
// Without a trace: how the operations overlapped.
Section timeline_section(const Wording& words);

// Which result is impossible, and what the model could have answered.
Section order_section(const Wording& words);
Section hint_section(const Wording& words);
// The stacks of a crash, a race, a use after free, or of the threads that wait.
Section stacks_section(const Wording& words);
// Each stale read and early store, with the stores that it saw and missed.
Section weak_memory_section(const Wording& words);
// Advice, if the code has no debug information.
Section lines_section(const Wording& words);

// Which thread ran when, and where it was stopped.
Section switches_section(const Wording& words);
Section steps_section(const Wording& words);
// What is special about a step: "stale: missed step 7". Usually empty.
std::string remark(const Wording& words, const scheduler::Event& event);
// "the last 2 steps repeat 499 more times". Usually empty.
std::string repetition(const scheduler::Event& event);

// The memory orders that cure the failure's own scenario; and what --repair and --weakest found.
Section cure_section(const Wording& words);
Section repair_section(const OrderAdvice& repair);
Section weakest_section(const OrderAdvice& weakest);
// "load", or "compare-exchange failure".
std::string operation_name(scheduler::AccessKind kind);

Section output_section(const Wording& words);
// The command, the line to paste, and the files.
std::vector<Section> replay_sections(const Wording& words);

}  // namespace linsift::checker
