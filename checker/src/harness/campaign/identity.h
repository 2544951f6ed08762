// What two runs must share for their results to add up, as shards or across a checkpoint.
#pragma once

#include <string>
#include <string_view>

#include "linsift/options.h"

namespace linsift::checker {

// Sixteen hexadecimal digits, the same in every process.
std::string checksum_of(std::string_view bytes);

// Of the executable and of its libraries, apart from the system's.
const std::string& binary_checksum();

// The flags that decide what is searched, as they would be typed. The shard's number is left out.
std::string search_flags(const Options& options);

}  // namespace linsift::checker
