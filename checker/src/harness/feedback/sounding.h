// Reads, from the profile of a sequence on one thread, where a container does something rare.
#pragma once

#include <cstdint>
#include <span>

#include "campaign/lesson.h"

namespace linsift::checker {

// The sequence took `work` in all.
Sounding sounding_of(std::span<const scheduler::OperationFeature> profile, const Actions& sequence,
                     std::uint64_t work);

}  // namespace linsift::checker
