// The kernel's part in an execution: descriptors, mappings, signals and files. They are simulated
// where the program deals only with itself, and all that it did to them is undone when it ends.
#pragma once

namespace linsift::scheduler::sys {

// Before the state that each run starts from is noted, and before the engine handles signals.
void take_over();

// From the host. end_run comes before memory is rewound.
void begin_run();
void end_run();
// Lets the searches for overflows and leaks read every mapping.
void expose_mappings();

}  // namespace linsift::scheduler::sys
