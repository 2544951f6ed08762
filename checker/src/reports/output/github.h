// Results for GitHub Actions: an annotation at the faulty line, and a step summary.
#pragma once

#include <string>
#include <string_view>

#include "results/findings.h"

namespace linsift::checker {

// A workflow command on one line, or nothing for a pass. Files under `workspace` are named from it.
std::string github_annotation(const TestRun& run, const std::string& workspace);

// HTML that Markdown leaves alone.
std::string github_summary(std::string_view suite, const TestRun& run);

// Under GitHub Actions, appends the second to the step's file, and gives the first to be printed.
std::string tell_github(std::string_view suite, const TestRun& run);

}  // namespace linsift::checker
