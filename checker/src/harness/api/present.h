// Completes a driver's failure for the report: explains it, and saves its files.
#pragma once

#include <string>
#include <vector>

#include "linsift/options.h"
#include "results/findings.h"
#include "scenario/definition.h"

namespace linsift::checker {

// How the user starts this executable.
struct Launch {
  std::string program;
  bool embedded = false;  // In another framework, so that flags go in LINSIFT_FLAGS.
  std::vector<std::string> launcher = {};  // If any, what comes before the flags in its place.
};

void present(const Definition& definition, const Options& options, const Launch& launch,
             Failure& failure);

}  // namespace linsift::checker
