// `linsift check`: what it was asked, and running it.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "decide/checker.h"
#include "linsift/value.h"

namespace linsift::checker {

// In order of rank: over several files the last of these that occurs is the command's.
enum class Exit : std::uint8_t { kPassed, kInconclusive, kViolation, kBadInput };

struct CheckCommand {
  std::vector<std::string> files;
  std::string model;  // Empty to take each file's own.
  std::optional<Value> init;
  bool independent = false;
  bool literal_nil = false;
  Algorithm algorithm = Algorithm::kAuto;
  std::chrono::nanoseconds time{};  // For each file: reading, checking and explaining.
  std::size_t max_memory = 0;       // Likewise, the history included.
  int jobs = 1;
  bool json = false;
  std::string html;
};

// Checks the files in parallel, and prints their results in the order given.
Exit run(const CheckCommand& command);

}  // namespace linsift::checker
