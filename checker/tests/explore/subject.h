// Runs the programs in subjects/ as a user would, each test in a directory of its own.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>
#include <string>

#include "support/shell.h"

namespace linsift::subjects {

struct Output {
  // The value of a key in the first line of --json; a string with no quotes around it.
  std::string operator[](const std::string& key) const;
  std::map<std::string, int> outcomes() const;

  int exit_code = -1;
  std::string text;  // Standard output.
  std::string errors;
};

std::ostream& operator<<(std::ostream& out, const Output& output);

MATCHER_P2(Says, exit_code, text, "") {
  return arg.exit_code == exit_code && (arg.text + arg.errors).find(text) != std::string::npos;
}

class SubjectTest : public testing::Test {
 protected:
  SubjectTest();

  // A shell command, in which $BUGS, $RACES, $WEAK, $TROUBLES and ${LIBRARIES}_BUILD name the
  // programs.
  Output run(const std::string& command) const;
  std::string read(const std::string& path) const { return shell_.read(path); }

 private:
  Shell shell_;
};

}  // namespace linsift::subjects
