#include "cli/run_command.h"

#include <elf.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_split.h"
#include "text/escape.h"

namespace linsift::checker {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kSchedulerLibrary = "liblinsift_fibers.so.0";
constexpr const char* kRunUsage =
    "Usage: linsift run [FLAGS] [--races] -- PROGRAM [ARGUMENT...]\n\n"
    "Explores the whole life of a program that was built with linsift-cc or linsift-c++.\n"
    "--races checks it for data races too. FLAGS are those of any test: to list them, give --help\n"
    "and a program.\n";

int refuse_to_run(const std::string& why) {
  std::cerr << "linsift: " << histories::without_workflow_commands(histories::printable(why))
            << '\n';
  return 2;
}

std::string variable(const std::string& name) {
  const char* const value = std::getenv(name.c_str());
  return value != nullptr ? value : "";
}

// As the shell would.
std::string find_program(const std::string& name) {
  if (name.find('/') != std::string::npos) return name;
  for (const absl::string_view folder : absl::StrSplit(variable("PATH"), ':')) {
    std::string path = fs::path(folder.empty() ? "." : std::string(folder)) / name;
    if (access(path.c_str(), X_OK) == 0) return path;
  }
  return "";
}

template <class T>
T read_at(std::istream& file, std::uint64_t offset) {
  T item{};
  file.seekg(static_cast<std::streamoff>(offset)).read(reinterpret_cast<char*>(&item), sizeof item);
  return item;
}

bool links_scheduler(std::istream& file) {
  const auto header = read_at<Elf64_Ehdr>(file, 0);
  if (std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0) return false;
  const auto section = [&](std::uint64_t index) {
    return read_at<Elf64_Shdr>(file, header.e_shoff + index * sizeof(Elf64_Shdr));
  };
  for (std::uint64_t index = 0; file && index < header.e_shnum; ++index) {
    const Elf64_Shdr dynamic = section(index);
    if (dynamic.sh_type != SHT_DYNAMIC) continue;
    const std::uint64_t strings = section(dynamic.sh_link).sh_offset;
    for (std::uint64_t at = 0; file && at < dynamic.sh_size; at += sizeof(Elf64_Dyn)) {
      const auto entry = read_at<Elf64_Dyn>(file, dynamic.sh_offset + at);
      if (entry.d_tag != DT_NEEDED) continue;
      std::string name;
      std::getline(file.seekg(static_cast<std::streamoff>(strings + entry.d_un.d_val)), name, '\0');
      if (name == kSchedulerLibrary) return true;
    }
  }
  return false;
}

// The preloaded library puts the user's value back before the program sees it.
void prepend_to(const std::string& name, const std::string& value) {
  const std::string users = variable(name);
  setenv(("LINSIFT_USERS_" + name).c_str(), users.c_str(), 1);
  setenv(name.c_str(), (users.empty() ? value : value + ":" + users).c_str(), 1);
}

// The order is that of the races build: our hooks, then ThreadSanitizer, then everything else.
void preload(const fs::path& library, const std::string& sanitizer) {
  std::string list = library;
  if (list.find(' ') != std::string::npos) {  // The loader would split it there.
    prepend_to("LD_LIBRARY_PATH", library.parent_path());
    list = library.filename();
  }
  if (!sanitizer.empty()) list += ":" + std::string(kSchedulerLibrary) + ":" + sanitizer;
  prepend_to("LD_PRELOAD", list);
}

}  // namespace

int run_program(const char* command, std::span<char* const> words) {
  const bool is_bare = !words.empty() && words[0][0] != '-';
  const auto divider = is_bare ? words.begin() : std::ranges::find(words, std::string_view("--"));
  const auto program = is_bare || divider == words.end() ? divider : divider + 1;
  std::vector<std::string> flags(words.begin(), divider);
  if (program == words.end()) {
    const bool asked = std::ranges::count(flags, "--help") + std::ranges::count(flags, "-h") > 0;
    (asked ? std::cout : std::cerr) << kRunUsage;
    return asked ? 0 : 2;
  }

  std::error_code error;
  const fs::path library =
      (fs::read_symlink("/proc/self/exe", error).parent_path() / LINSIFT_PRELOAD)
          .lexically_normal();
  if (!fs::exists(library, error)) {
    return refuse_to_run("`linsift run` needs the scheduler, and " + library.string() +
                         " is missing");
  }
  const std::string path = find_program(*program);
  std::ifstream file(path, std::ios::binary);
  if (!file)
    return refuse_to_run(std::string("cannot read ") + *program + ": " + std::strerror(errno));
  if (!links_scheduler(file)) {
    return refuse_to_run(
        std::string(*program) +
        " was not built for linsift. Build it with CC=linsift-cc and CXX=linsift-c++, or with "
        "linsift_add_program. If it is a script, name the program that it starts.");
  }
  std::string sanitizer;
  if (std::erase(flags, "--races") > 0) {
    sanitizer = variable("LINSIFT_SANITIZER_RUNTIME");
    if (sanitizer.empty()) sanitizer = LINSIFT_SANITIZER_RUNTIME;
    if (!fs::exists(sanitizer, error)) {
      return refuse_to_run(
          "--races needs the shared ThreadSanitizer runtime (on Debian, libtsan2). Install it, or "
          "name its file in LINSIFT_SANITIZER_RUNTIME.");
    }
  }

  file.close();
  preload(library, sanitizer);
  setenv("LINSIFT_COMMAND", command, 1);
  flags.emplace_back("--");
  std::vector<char*> all = {*program};
  for (std::string& flag : flags) all.push_back(flag.data());
  all.insert(all.end(), program + 1, words.end());
  all.push_back(nullptr);
  execv(path.c_str(), all.data());
  return refuse_to_run(std::string("cannot run ") + *program + ": " + std::strerror(errno));
}

}  // namespace linsift::checker
