// Reads, checks and explains one file.
#pragma once

#include <string>

#include "cli/check_command.h"

namespace linsift::checker {

struct FileReport {
  Exit exit = Exit::kBadInput;
  std::string out;  // For standard output.
  std::string err;  // For standard error.
};

// `jobs` threads may share the file's keys. Writes the page, if the command asks for one.
FileReport check_file(const CheckCommand& command, const std::string& path, int jobs);

}  // namespace linsift::checker
