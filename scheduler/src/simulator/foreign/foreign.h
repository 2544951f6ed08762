// Brings code that has no hooks under the scheduler: inline assembly, prebuilt libraries,
// no_sanitize functions, and the parts of the C++ library that synchronise. code/translator.h
// rewrites it, and here what it does becomes the accesses of runtime/sim.h.
#pragma once

namespace linsift::scheduler::foreign {

// Takes on the modules that are loaded now and were not before. Only one real thread may run after.
void translate_modules();
// Among other things, it records the modules that could not be taken on.
void begin_run();

}  // namespace linsift::scheduler::foreign
