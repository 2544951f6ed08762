// Turns the counts of blocks into those of the user's source lines.
#pragma once

#include <cstdint>
#include <vector>

#include "execution/reach.h"

namespace linsift::scheduler {

// By file and line. With `whole_files` it also has the compare-exchanges, and the other functions
// of those files, except any with a block that `ran_outside` the code under test.
std::vector<CoveredLine> covered_lines(const Hits& hits, bool whole_files,
                                       bool (*ran_outside)(std::uintptr_t block));

}  // namespace linsift::scheduler
