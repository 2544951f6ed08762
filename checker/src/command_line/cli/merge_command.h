// `linsift merge`: joins what the shards of a search printed with --json into one verdict a test.
#pragma once

#include <string>
#include <vector>

#include "cli/check_command.h"

namespace linsift::checker {

struct MergeCommand {
  std::vector<std::string> files;
  bool json = false;
};

Exit run(const MergeCommand& command);

}  // namespace linsift::checker
