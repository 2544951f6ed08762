// Results as JUnit XML, which most CI systems show.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "results/findings.h"

namespace linsift::checker {

// A violation is a <failure>. What was not checked is an <error>, never a skip, which shows green.
std::string junit_xml(std::string_view suite, std::span<const TestRun> runs);

// The file for one run of an executable. If `path` ends in a slash or is a directory, that is a new
// one in it: SUITE.xml, or else SUITE-2.xml and so on.
std::string claim_junit_file(const std::string& path, const std::string& suite);

absl::Status write_junit(const std::string& file, const std::string& suite,
                         std::span<const TestRun> runs);

}  // namespace linsift::checker
