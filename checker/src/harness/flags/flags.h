// Flags: what LINSIFT_FLAGS and the command line say, to be laid over each test's own defaults.
#pragma once

#include <functional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "linsift/options.h"

namespace linsift::checker {

class Flags {
 public:
  // `words` come after those of `environment`, and the last use of a flag counts. An error is safe
  // to print.
  static absl::StatusOr<Flags> parse(const std::string& environment,
                                     std::span<const char* const> words);

  Options over(Options defaults) const;
  bool has(const std::string& flag) const { return given_.contains(flag); }
  bool seed_is_random() const { return seed_is_random_; }
  const std::string& help() const { return help_; }  // Empty unless it was asked for.

 private:
  class Parser;

  std::vector<std::function<void(Options&)>> edits_;
  std::set<std::string> given_;
  bool seed_is_random_ = false;
  std::string help_;
};

}  // namespace linsift::checker
