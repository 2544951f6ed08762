// Small instrumented functions, for the tests of names and lines.
#pragma once

#include <cstdint>

struct Specimens {
  using Function = void (*)();

  // These three share one container.
  const void* (*make)();
  std::uintptr_t type_marker;
  Function push, pop;
  Function touch_everything, spin, read_after_free;
  Function never_run;
};

extern const Specimens optimized, unoptimized, bare;
