// What --coverage writes. Lines must be in the order of their files and numbers.
#pragma once

#include <span>
#include <string>

#include "absl/status/status.h"
#include "results/coverage.h"

namespace linsift::checker {

// A compare-exchange is two branches: it succeeded, and it failed.
std::string lcov_text(std::span<const CoveredLine> lines);
// One page that needs no other file. It reads the sources.
std::string coverage_page(std::span<const CoveredLine> lines);

// The page if the name ends in .html, and otherwise LCOV.
absl::Status write_coverage(const std::string& file, std::span<const CoveredLine> lines);

}  // namespace linsift::checker
