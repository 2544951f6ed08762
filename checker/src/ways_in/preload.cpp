// The library that `linsift run` preloads. It puts the harness in the place of the program's main.
#include <dlfcn.h>

#include <cstdlib>
#include <string>

#include "linsift/detail/unchanged.h"

// By this the scheduler's library knows to keep the program's constructors for each execution.
extern "C" const char linsift_runs_whole_process = 1;

namespace {

using Main = int (*)(int, char**, char**);
constinit Main programs_main = nullptr;

// `linsift run` has kept the user's own value under another name.
void restore_variable(const std::string& name) {
  const std::string kept = "LINSIFT_USERS_" + name;
  const char* const value = std::getenv(kept.c_str());
  if (value == nullptr) return;
  *value != '\0' ? setenv(name.c_str(), value, 1) : unsetenv(name.c_str());
  unsetenv(kept.c_str());
}

int explore_main(int count, char** words, char** /*environment*/) {
  restore_variable("LD_PRELOAD");
  restore_variable("LD_LIBRARY_PATH");
  const char* const given = std::getenv("LINSIFT_COMMAND");
  const std::string command = given != nullptr ? given : "linsift";
  unsetenv("LINSIFT_COMMAND");
  return linsift::detail::run_whole_process(programs_main, command.c_str(),
                                            {words, static_cast<std::size_t>(count)});
}

}  // namespace

extern "C" int __libc_start_main(Main main, int count, char** words, void* init, void* fini,
                                 void* loader_fini, void* stack_end) {
  programs_main = main;
  const auto start =
      reinterpret_cast<decltype(&__libc_start_main)>(dlsym(RTLD_NEXT, "__libc_start_main"));
  return start(explore_main, count, words, init, fini, loader_fini, stack_end);
}
