// Taking a program's static constructors and destructors away from the loader.
#pragma once

#include <vector>

namespace linsift::scheduler {

// Each list is in the order in which the loader would have called it.
struct Initializers {
  std::vector<void (*)(int count, char** arguments, char** environment)> constructors;
  std::vector<void (*)()> destructors;
};

// Those of every module that needs this library, directly or not. Call it from a constructor of
// this library, which the loader runs before any of theirs.
Initializers take_initializers();

}  // namespace linsift::scheduler
