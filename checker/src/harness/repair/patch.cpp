// Rewrites each file, and compares it with what it was.
#include "repair/patch.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"

namespace linsift::checker {
namespace {

namespace fs = std::filesystem;
using scheduler::AccessKind;
using scheduler::Mutation;

struct Rewritten {
  std::string before;
  std::string after;
};

bool is_inside(const fs::path& path, const fs::path& directory) {
  return std::ranges::mismatch(directory, path).in1 == directory.end();
}

// In a repository git takes paths from its top. Elsewhere it takes them from where it runs.
fs::path root_of(const std::map<fs::path, Rewritten>& files) {
  fs::path shared = files.begin()->first.parent_path();
  while (!is_inside(files.rbegin()->first, shared)) shared = shared.parent_path();
  std::error_code error;
  for (fs::path top = shared; top.has_relative_path(); top = top.parent_path()) {
    if (fs::exists(top / ".git", error)) return top;
  }
  const fs::path here = fs::current_path(error);
  return !error && is_inside(shared, here) ? here : shared;
}

std::string hunks_of(const Rewritten& file) {
  constexpr std::size_t kContext = 3;
  const std::vector<std::string> before = absl::StrSplit(file.before, '\n');
  const std::vector<std::string> after = absl::StrSplit(file.after, '\n');
  const bool ends_line = before.back().empty();
  const std::size_t size = before.size() - (ends_line ? 1 : 0);
  const auto line = [&](const char* sign, const std::vector<std::string>& lines, std::size_t i) {
    return absl::StrCat(sign, lines[i], "\n",
                        i + 1 == size && !ends_line ? "\\ No newline at end of file\n" : "");
  };
  std::string text;
  for (std::size_t at = 0; at < size; ++at) {
    if (before[at] == after[at]) continue;
    const std::size_t first = at - std::min(at, kContext);
    for (std::size_t i = at + 1; i < size && i <= at + 2 * kContext; ++i) {
      if (before[i] != after[i]) at = i;
    }
    const std::size_t count = std::min(at + kContext + 1, size) - first;
    absl::StrAppend(&text, "@@ -", first + 1, ",", count, " +", first + 1, ",", count, " @@\n");
    for (std::size_t i = first; i < first + count; ++i) {
      text +=
          before[i] == after[i] ? line(" ", before, i) : line("-", before, i) + line("+", after, i);
    }
  }
  return text;
}

// The two orders of a compare-exchange are changed together.
bool of_one_call(const Mutation& first, const Mutation& next) {
  return first.kind == AccessKind::kCompareExchange &&
         next.kind == AccessKind::kFailedCompareExchange && first.line == next.line &&
         first.file == next.file;
}

}  // namespace

Patch patch_for(std::span<const Mutation> changes) {
  Patch patch;
  std::map<fs::path, Rewritten> files;
  while (!changes.empty()) {
    const auto call =
        changes.first(changes.size() > 1 && of_one_call(changes[0], changes[1]) ? 2 : 1);
    changes = changes.subspan(call.size());
    std::error_code error;
    const auto [entry, is_new] = files.try_emplace(fs::canonical(call[0].file, error));
    Rewritten& file = entry->second;
    if (is_new && fs::is_regular_file(entry->first, error)) {
      std::ostringstream text;
      text << std::ifstream(entry->first, std::ios::binary).rdbuf();
      file.before = file.after = text.str();
    }
    if (std::optional<std::string> changed = with_orders(file.after, call)) {
      file.after = *std::move(changed);
    } else {
      patch.by_hand.insert(patch.by_hand.end(), call.begin(), call.end());
    }
  }
  std::erase_if(files, [](const auto& file) { return file.second.before == file.second.after; });
  if (files.empty()) return patch;
  const fs::path root = root_of(files);
  patch.root = root.string();
  for (const auto& [path, file] : files) {
    const std::string name = path.lexically_relative(root).string();
    // The tab ends a name that has spaces.
    const char* end = name.find(' ') != name.npos ? "\t\n" : "\n";
    absl::StrAppend(&patch.text, "--- a/", name, end, "+++ b/", name, end, hunks_of(file));
  }
  return patch;
}

}  // namespace linsift::checker
