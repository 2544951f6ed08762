// The table that --mutate prints.
#include <algorithm>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "schedule/schedule_file.h"
#include "terminal/run.h"
#include "terminal/sections.h"
#include "text/escape.h"
#include "text/table.h"

namespace linsift::checker {
namespace {

using histories::printable;
using scheduler::name_of;

std::string change_text(const Mutant& mutant) {
  if (!mutant.site.order || !mutant.weakened) return "";
  return std::string(name_of(*mutant.site.order)) + " -> " + std::string(name_of(*mutant.weakened));
}

std::string result_text(const Mutant& mutant) {
  switch (mutant.result) {
    case MutantResult::kCaught:
      return "caught (" + std::string(name_of(mutant.kind)) + ")" +
             (mutant.schedule.empty() ? "" : ": " + printable(mutant.schedule));
    case MutantResult::kSurvived:
      return "survived " + counted(mutant.executions, "execution");
    case MutantResult::kNeverReached:
      return "never reached";
    case MutantResult::kInconclusive:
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
                    operation_name(mutant.site.kind), change_text(mutant), result_text(mutant)});
  }
  std::string text = "Each memory order, weakened by one step";
  if (shared > 0) text += ", in " + printable(mutants.front().site.file.substr(0, shared));
  return text + ":\n" + histories::aligned(rows, "  ");
}

// A step down from seq_cst keeps every acquire and release.
bool survived_with_less_synchronization(const Mutant& mutant) {
  return mutant.result == MutantResult::kSurvived &&
         mutant.site.order != scheduler::MemoryOrder::kSeqCst;
}

}  // namespace

std::string mutants_text(const MutationRun& run) {
  const std::vector<Mutant>& mutants = run.mutants;
  if (mutants.empty()) return "Every atomic operation is relaxed: there is nothing to weaken.\n";
  const auto count = [&](MutantResult result) {
    return std::ranges::count(mutants, result, &Mutant::result);
  };
  std::string text = absl::StrCat(table(mutants), count(MutantResult::kCaught), " caught, ",
                                  count(MutantResult::kSurvived), " survived, ",
                                  count(MutantResult::kNeverReached), " never reached");
  if (count(MutantResult::kInconclusive) > 0) {
    absl::StrAppend(&text, ", ", count(MutantResult::kInconclusive), " inconclusive");
  }
  text += ".\n";
  if (count(MutantResult::kSurvived) == 0) return text;
  text += "A survivor is either stronger than it need be, or a hole in the test.\n";
  if (!run.weak_memory) {
    text += "Under --memory sc no load is stale, so only a data race can catch a weaker order.\n";
  }
  if (!run.races && std::ranges::any_of(mutants, survived_with_less_synchronization)) {
    text +=
        "This build detects no data races, so an acquire or release that guards only plain data "
        "survives here: run --mutate in the races build.\n";
  }
  return text;
}

}  // namespace linsift::checker
