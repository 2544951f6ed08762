#include "campaign/identity.h"

#include <link.h>
#include <zlib.h>

#include <array>
#include <fstream>
#include <sstream>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "strategies/search.h"
#include "text/escape.h"

namespace linsift::checker {

std::string checksum_of(std::string_view bytes) {
  const auto* data = reinterpret_cast<const Bytef*>(bytes.data());
  return absl::StrFormat("%08x%08x", crc32_z(0, data, bytes.size()),
                         adler32_z(1, data, bytes.size()));
}

const std::string& binary_checksum() {
  static const std::string checksum = [] {
    std::vector<std::string> paths;
    const auto collect = [](dl_phdr_info* module, std::size_t, void* all) {
      static_cast<std::vector<std::string>*>(all)->emplace_back(module->dlpi_name);
      return 0;
    };
    dl_iterate_phdr(collect, &paths);
    paths.front() = "/proc/self/exe";
    std::string checksums;
    for (const std::string& path : paths) {
      if (path.starts_with("/lib") || path.starts_with("/usr/lib")) continue;
      std::ostringstream contents;
      contents << std::ifstream(path, std::ios::binary).rdbuf();
      checksums += checksum_of(contents.view());
    }
    return checksum_of(checksums);
  }();
  return checksum;
}

std::string search_flags(const Options& options) {
  const Options plain;
  std::vector<std::string> flags;
  const auto add = [&](bool given, const char* flag, const absl::AlphaNum& value = "") {
    if (given) flags.push_back(absl::StrCat(flag, value.size() > 0 ? " " : "", value));
  };
  const auto add_optional = [&](const char* flag, const auto& value) {
    add(value.has_value(), flag, value.value_or(0));
  };
  const auto mode = static_cast<std::size_t>(options.mode.value_or(Mode::kExplore));
  add(true, "--mode", std::array{"explore", "exhaustive", "stress"}[mode]);
  add(true, "--memory", std::array{"sc", "weak", "mix"}[static_cast<std::size_t>(options.memory)]);
  add(true, "--seed", options.seed);
  // An exhaustive search's budget says only how far it gets.
  if (options.mode != Mode::kExhaustive) {
    add_optional("--executions", options.executions);
    if (options.strategy != Strategy::kMix) {
      add(true, "--strategy",
          std::string(scheduler::search_table()[static_cast<int>(options.strategy) - 1].name));
    }
  }
  add_optional("--threads", options.threads);
  add_optional("--ops", options.ops);
  add_optional("--max-operations", options.max_operations);
  add(!options.feedback, "--feedback", "off");
  add_optional("--calls", options.calls);
  add(!options.scenario.empty(), "--scenario", histories::shell_quote(options.scenario));
  add_optional("--long-run", options.long_run);
  add_optional("--preemptions", options.preemptions);
  add(!options.spurious, "--spurious", "off");
  add(!options.symmetry, "--symmetry", "off");
  add(options.early_timeouts != plain.early_timeouts, "--early-timeouts",
      absl::StrCat(options.early_timeouts.count(), "ns"));
  add(options.non_blocking, "--non-blocking");
  add(options.volatile_atomic, "--volatile", "atomic");
  add(options.leaks, "--leaks");
  add(options.mutate, "--mutate");
  add(options.weakest, "--weakest");
  for (const std::string& limit : options.allow) add(true, "--allow", limit);
  return absl::StrJoin(flags, " ");
}

}  // namespace linsift::checker
