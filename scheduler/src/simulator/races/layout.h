// ThreadSanitizer needs most of the address space, and the program in certain parts of it.
#pragma once

namespace linsift::scheduler::sanitizer {

// For the runtime's start, before it maps anything. Where it would die of the process's layout, as
// with vm.mmap_rnd_bits=32, this starts the program again. Where nothing can help, it says why and
// exits.
void make_room();

}  // namespace linsift::scheduler::sanitizer
