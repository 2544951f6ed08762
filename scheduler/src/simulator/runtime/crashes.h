// Turns a signal or std::terminate on a simulated thread into the end of its run.
#pragma once

namespace linsift::scheduler {

void catch_crashes();

}  // namespace linsift::scheduler
