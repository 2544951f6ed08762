// The file is a line that names the format, the binary and a checksum, and then packed data, which
// only that binary reads.
#include "campaign/checkpoint.h"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "absl/strings/str_cat.h"
#include "campaign/identity.h"
#include "text/escape.h"
#include "workers/message.h"

namespace linsift::checker {
namespace {

constexpr const char* kCheckpointTitle = "linsift checkpoint ";
constexpr auto kWriteInterval = std::chrono::milliseconds(500);

std::string flags_with_shard(const Options& options) {
  const Shard shard = options.shard;
  return search_flags(options) +
         (shard.count > 1 ? absl::StrCat(" --shard ", shard.index, "/", shard.count) : "");
}

std::string heading_of(std::string_view body) {
  return absl::StrCat(kCheckpointTitle, binary_checksum(), " ", checksum_of(body), "\n");
}

// Answers 0 or an errno.
int replace_file(const std::string& path, const std::string& contents) {
  const std::string temporary = absl::StrCat(path, ".", getpid(), ".new");
  unlink(temporary.c_str());
  std::FILE* const file = std::fopen(temporary.c_str(), "wbxe");
  if (file == nullptr) return errno;
  const bool written = std::fwrite(contents.data(), 1, contents.size(), file) == contents.size() &&
                       std::fflush(file) == 0 && fsync(fileno(file)) == 0;
  if (std::fclose(file) == 0 && written && std::rename(temporary.c_str(), path.c_str()) == 0) {
    return 0;
  }
  const int error = errno;
  unlink(temporary.c_str());
  return error;
}

}  // namespace

absl::StatusOr<Checkpoint> Checkpoint::open(Task& task, Totals& totals) {
  const std::string& path = task.options.checkpoint;
  const auto refuse = [&](const std::string& reason) {
    return absl::InvalidArgumentError(histories::printable(
        absl::StrCat("--checkpoint ", path, " ", reason, ": remove it, or name another file")));
  };
  std::ostringstream read;
  if (std::error_code ignored; std::filesystem::exists(path, ignored)) {
    std::ifstream file;
    if (std::filesystem::is_regular_file(path, ignored)) file.open(path, std::ios::binary);
    if (!file.is_open()) return refuse("is not a file that can be read");
    read << file.rdbuf();
  }
  Checkpoint checkpoint;
  if (const std::string_view text = read.view(); !text.empty()) {
    if (!text.starts_with(kCheckpointTitle)) return refuse("is not a checkpoint");
    if (!text.starts_with(kCheckpointTitle + binary_checksum()))
      return refuse("is of another binary");
    const std::string body(text.substr(text.find('\n') + 1));
    if (!text.starts_with(heading_of(body))) return refuse("is damaged");
    checkpoint.entries_ = unpack<decltype(entries_)>(body);
  }
  if (const auto found = checkpoint.entries_.find(task.definition.name);
      found != checkpoint.entries_.end()) {
    const Entry& entry = found->second;
    if (entry.flags != flags_with_shard(task.options)) {
      return refuse("is of a search with other flags (" + entry.flags + ")");
    }
    task.isolated = entry.isolated;
    totals = unpack<Totals>(entry.totals);
  }
  checkpoint.save(task, totals, /*now=*/true);
  if (!checkpoint.status_.ok()) return checkpoint.status_;
  return checkpoint;
}

void Checkpoint::save(const Task& task, const Totals& totals, bool now) {
  const auto time = std::chrono::steady_clock::now();
  if (!now && time < next_write_) return;
  next_write_ = time + kWriteInterval;
  entries_[task.definition.name] = {flags_with_shard(task.options), task.isolated, pack(totals)};
  const std::string body = pack(entries_);
  const std::string& path = task.options.checkpoint;
  const int error = replace_file(path, heading_of(body) + body);
  status_ = error == 0 ? absl::OkStatus()
                       : absl::InvalidArgumentError(absl::StrCat("cannot write the checkpoint ",
                                                                 histories::printable(path), ": ",
                                                                 std::strerror(error)));
}

}  // namespace linsift::checker
