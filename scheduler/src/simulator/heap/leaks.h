// Finds the blocks that nothing points into, as a conservative garbage collector would.
#pragma once

#include <vector>

#include "heap/arena.h"
#include "platform/modules.h"

namespace linsift::scheduler {

// Any aligned word counts as a pointer, whatever tag it has in its top or bottom bits.
std::vector<const Block*> unreachable_blocks(Arena& arena, std::vector<Range> roots);

}  // namespace linsift::scheduler
