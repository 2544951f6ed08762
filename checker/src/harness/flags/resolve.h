// Settles a test's options for this build: defaults filled in, and what cannot apply refused.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "flags/flags.h"
#include "linsift/options.h"

namespace linsift::checker {

inline constexpr int kMostOps = 128;
inline constexpr int kMostJobs = 1024;
inline constexpr int kMostShards = 1'000'000;
inline constexpr int kMostPreemptions = 1'000'000;
inline constexpr std::uint64_t kMostExecutions = std::uint64_t{1} << 62;
inline constexpr std::uint64_t kLongestRun = 20'000'000;

enum class Build : std::uint8_t { kStress, kExplore, kRaces };

Build this_build();

// A flag that cannot apply is an error. A default of the test's own that cannot is dropped, with a
// sentence in `notes`, since one source serves all three builds.
absl::StatusOr<Options> resolve(const Options& defaults, const Flags& flags, Build build,
                                std::vector<std::string>& notes);

}  // namespace linsift::checker
