// The table that --mutate prints, and its JSON.
#include "mutate/listing.h"

#include <algorithm>
#include <array>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "schedule/schedule_file.h"
#include "text/escape.h"
#include "text/table.h"

namespace linsift::checker {
namespace {

using histories::json_string;
using histories::printable;
using scheduler::name_of;

constexpr std::array<const char*, 4> kFates = {"caught", "survived", "never-reached",
                                               "inconclusive"};

std::string operation_text(scheduler::AccessKind kind) {
  return kind == scheduler::AccessKind::kFailedCompareExchange ? "compare-exchange failure"
                                                               : std::string(name_of(kind));
}

std::string change_text(const Mutant& mutant) {
  if (!mutant.site.order || !mutant.weakened) return "";
  return std::string(name_of(*mutant.site.order)) + " -> " + std::string(name_of(*mutant.weakened));
}

std::string fate_text(const Mutant& mutant) {
  switch (mutant.fate) {
    case MutantFate::kCaught:
      return "caught (" + std::string(name_of(mutant.kind)) + ")" +
             (mutant.schedule.empty() ? "" : ": " + printable(mutant.schedule));
    case MutantFate::kSurvived:
      return "survived " + counted(mutant.executions, "execution");
    case MutantFate::kNeverReached:
      return "never reached";
    case MutantFate::kInconclusive:
      break;
  }
  return "inconclusive: " + printable(mutant.reason);
}

// The length of the directory that holds every file, with its last slash.
std::size_t shared_directory(const std::vector<Mutant>& mutants) {
  std::string_view shared = mutants.front().site.file;
  for (const Mutant& mutant : mutants) {
    shared = shared.substr(0, std::ranges::mismatch(shared, mutant.site.file).in1 - shared.begin());
  }
  const std::size_t length = shared.rfind('/') + 1;
  return length > 1 ? length : 0;
}

std::string table(const std::vector<Mutant>& mutants) {
  const std::size_t shared = shared_directory(mutants);
  std::vector<histories::Row> rows;
  rows.reserve(mutants.size());
  for (const Mutant& mutant : mutants) {
    rows.push_back({absl::StrCat(printable(mutant.site.file.substr(shared)), ":", mutant.site.line),
                    operation_text(mutant.site.kind), change_text(mutant), fate_text(mutant)});
  }
  std::string text = "Each memory order, weakened by one step";
  if (shared > 0) text += ", in " + printable(mutants.front().site.file.substr(0, shared));
  return text + ":\n" + histories::aligned(rows, "  ");
}

// A step down from seq_cst keeps every acquire and release.
bool survived_with_less_synchronization(const Mutant& mutant) {
  return mutant.fate == MutantFate::kSurvived &&
         mutant.site.order != scheduler::MemoryOrder::kSeqCst;
}

std::string mutant_json(const Mutant& mutant) {
  const auto order = [](std::optional<scheduler::MemoryOrder> known) {
    return known ? json_string(name_of(*known)) : "null";
  };
  std::string json = absl::StrCat(
      R"({"file":)", json_string(mutant.site.file), R"(,"line":)", mutant.site.line,
      R"(,"operation":)", json_string(name_of(mutant.site.kind)), R"(,"from":)",
      order(mutant.site.order), R"(,"to":)", order(mutant.weakened), R"(,"result":")",
      kFates.at(static_cast<std::size_t>(mutant.fate)), R"(","executions":)", mutant.executions);
  if (mutant.fate == MutantFate::kCaught) json += R"(,"kind":)" + json_string(name_of(mutant.kind));
  if (!mutant.schedule.empty()) json += R"(,"schedule":)" + json_string(mutant.schedule);
  if (mutant.fate == MutantFate::kInconclusive)
    json += R"(,"reason":)" + json_string(mutant.reason);
  return json + "}";
}

}  // namespace

std::string mutants_text(const std::vector<Mutant>& mutants, Sight sight) {
  if (mutants.empty()) return "Every atomic operation is relaxed: there is nothing to weaken.\n";
  const auto count = [&](MutantFate fate) {
    return std::ranges::count(mutants, fate, &Mutant::fate);
  };
  std::string text = absl::StrCat(table(mutants), count(MutantFate::kCaught), " caught, ",
                                  count(MutantFate::kSurvived), " survived, ",
                                  count(MutantFate::kNeverReached), " never reached");
  if (count(MutantFate::kInconclusive) > 0) {
    absl::StrAppend(&text, ", ", count(MutantFate::kInconclusive), " inconclusive");
  }
  text += ".\n";
  if (count(MutantFate::kSurvived) == 0) return text;
  text += "A survivor is either stronger than it need be, or a hole in the test.\n";
  if (!sight.weak_memory) {
    text += "Under --memory sc no load is stale, so only a data race can catch a weaker order.\n";
  }
  if (!sight.races && std::ranges::any_of(mutants, survived_with_less_synchronization)) {
    text +=
        "This build detects no data races, so an acquire or release that guards only plain data "
        "survives here: run --mutate in the races build.\n";
  }
  return text;
}

std::string mutants_json(const std::vector<Mutant>& mutants) {
  const auto append = [](std::string* out, const Mutant& mutant) { *out += mutant_json(mutant); };
  return "[" + absl::StrJoin(mutants, ",", append) + "]";
}

}  // namespace linsift::checker
