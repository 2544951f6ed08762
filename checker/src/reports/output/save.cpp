#include "output/save.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "linsift/random.h"
#include "linsift/value.h"
#include "text/escape.h"

namespace linsift::checker {
namespace {

namespace fs = std::filesystem;

std::string stem_of(std::string_view test, std::string_view identity) {
  std::string name;
  for (const char c : test.substr(0, 80)) {
    name += absl::ascii_isalnum(c) || (c == '-' && !name.empty()) ? c : '_';
  }
  const std::uint64_t hash = Random(Value::list({test, identity}).hash()).next();
  return absl::StrFormat("%s-%08x", name, hash >> 32);
}

bool holds(const fs::path& path, std::string_view contents) {
  std::error_code error;
  if (fs::file_size(path, error) != contents.size()) return false;
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.view() == contents;
}

// These give 0 or an errno. Neither replaces a file, or follows a link that stands in its place.
int write_new(const fs::path& path, std::string_view contents) {
  std::FILE* const file = std::fopen(path.c_str(), "wbxe");
  if (file == nullptr) return errno;
  const bool written = std::fwrite(contents.data(), 1, contents.size(), file) == contents.size();
  return std::fclose(file) == 0 && written ? 0 : errno;
}

int publish(const fs::path& from, const fs::path& to) {
  if (renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), RENAME_NOREPLACE) == 0) return 0;
  // Network file systems lack that, but have links.
  if (errno == EEXIST || link(from.c_str(), to.c_str()) != 0) return errno;
  return 0;
}

}  // namespace

absl::StatusOr<std::string> save_file(const std::string& directory, std::string_view test,
                                      std::string_view identity, std::string_view suffix,
                                      std::string_view contents) {
  std::error_code ignored;
  std::error_code made;
  fs::create_directories(directory, made);
  const std::string stem = stem_of(test, identity);
  const fs::path temporary = fs::path(directory) / absl::StrFormat(".%s.%d", stem, getpid());
  fs::remove(temporary, ignored);
  int error = made ? made.value() : write_new(temporary, contents);

  fs::path path;
  for (int number = 1; error == 0; ++number) {
    path = fs::path(directory) /
           (stem + (number == 1 ? "" : "-" + std::to_string(number)) + std::string(suffix));
    const int outcome = publish(temporary, path);
    if (outcome == 0 || (outcome == EEXIST && holds(path, contents))) break;
    if (outcome != EEXIST) error = outcome;
  }
  fs::remove(temporary, ignored);
  if (error == 0) return path.string();
  return absl::UnavailableError("cannot write to " + histories::printable(directory) + ": " +
                                std::strerror(error));
}

}  // namespace linsift::checker
