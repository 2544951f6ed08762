// Running code that was not written for linsift: for `linsift run` and linsift::gtest_main.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace linsift::detail {

// `words` is the program's name, linsift's flags, "--", and then the program's own arguments.
// `command` is how the user started `linsift`.
int run_whole_process(int (*main)(int, char**, char**), const char* command,
                      std::span<char* const> words);

struct Case {
  std::string name;
  std::string file;
  int line = 0;
  bool selected = true;                // By the framework's own flags.
  std::vector<std::string> arguments;  // Those that select it alone.
};

struct Framework {
  void (*enter_worker)();
  void (*select)(const std::string& name);  // Before that case's workers start.
  // One execution of it, unsimulated but for what lies between simulate(true) and simulate(false).
  void (*run_selected)();
};

bool has_scheduler();
void simulate(bool on);
int run_cases(std::span<const char* const> words, std::span<const Case> cases, Framework framework);

}  // namespace linsift::detail
