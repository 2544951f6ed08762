// The sections that advise on memory orders.
#include <algorithm>
#include <filesystem>

#include "absl/strings/str_cat.h"
#include "schedule/schedule_file.h"
#include "terminal/sections.h"
#include "text/escape.h"

namespace linsift::checker {
namespace {

using histories::printable;
using Advised = OrderAdvice::Outcome;

// A row for each change, with the line of source.
std::string changes_table(const OrderAdvice& advice) {
  const Failure none;
  const Wording words(none);
  std::vector<histories::Row> rows;
  const auto add = [&](const std::string& file, int line, std::string what, std::string change,
                       bool by_hand) {
    const auto namesake = [&](const scheduler::Mutation& other) {
      return other.file != file &&
             std::filesystem::path(other.file).filename() == std::filesystem::path(file).filename();
    };
    const std::string name = std::ranges::any_of(advice.changes, namesake)
                                 ? file
                                 : std::filesystem::path(file).filename().string();
    rows.push_back({absl::StrCat(printable(name), ":", line), std::move(what),
                    std::move(change) + (by_hand ? " (by hand)" : ""),
                    words.code({scheduler::Frame{"", {file, line}}})});
  };
  for (const scheduler::Mutation& change : advice.changes) {
    add(change.file, change.line, operation_name(change.kind),
        std::string(name_of(change.from)) + " -> " + std::string(name_of(change.to)),
        std::ranges::count(advice.by_hand, change) > 0);
  }
  if (const auto& fence = advice.fence) {
    add(fence->file, fence->line, fence->after ? "fence after it" : "fence before it",
        "add " + std::string(name_of(fence->order)), false);
  }
  return rows.empty() ? "" : histories::aligned(rows, "    ");
}

std::string patch_text(const OrderAdvice& advice) {
  std::string text;
  if (!advice.patch.empty()) {
    absl::StrAppend(&text, "  To apply it:\n    git -C ", histories::shell_quote(advice.patch_root),
                    " apply ",
                    histories::shell_quote(std::filesystem::absolute(advice.patch).string()), "\n");
  }
  if (!advice.by_hand.empty()) {
    text +=
        "  No patch has the changes marked \"by hand\": their orders are not written on those "
        "lines.\n";
  }
  if (!advice.save_error.empty())
    text += "  The patch was not saved: " + printable(advice.save_error) + ".\n";
  return text;
}

// For advice that has no changes.
std::string no_cure_text(const OrderAdvice& advice) {
  const std::string detail = printable(advice.detail);
  const std::string how = detail.empty() ? "" : " (" + detail + ")";
  switch (advice.outcome) {
    case Advised::kAlgorithm:
      return "  It still fails with every order seq_cst" + how +
             ", so the bug is in the algorithm.\n";
    case Advised::kBeyondReach:
      return "  It still fails with every order in your source seq_cst" + how +
             ", and no one fence helps.\n  The standard library's own atomics are reordered: look "
             "at what the code takes from them.\n";
    default:
      return detail.empty() ? "" : "  None was found: " + detail + ".\n";
  }
}

}  // namespace

std::string operation_name(scheduler::AccessKind kind) {
  return kind == scheduler::AccessKind::kFailedCompareExchange ? "compare-exchange failure"
                                                               : std::string(name_of(kind));
}

Section cure_section(const Wording& words) {
  const std::optional<OrderAdvice>& cure = words.failure().cure;
  if (!cure) return {};
  if (cure->outcome != Advised::kConfirmed) return {"Memory orders", no_cure_text(*cure)};
  return {"Memory orders",
          "  These cure this scenario. --repair tries the whole test, and saves a patch.\n" +
              changes_table(*cure)};
}

Section repair_section(const OrderAdvice& repair) {
  const std::string detail = printable(repair.detail);
  if (repair.outcome > Advised::kUnconfirmed) return {"Repair", no_cure_text(repair)};
  return {"Repair",
          absl::StrCat("  The least strengthening that was found:\n", changes_table(repair),
                       repair.outcome == Advised::kConfirmed ? "  With it the test passes: "
                                                             : "  It is not confirmed: ",
                       detail, ".\n", patch_text(repair))};
}

Section weakest_section(const OrderAdvice& weakest) {
  const std::string detail = printable(weakest.detail);
  if (weakest.outcome == Advised::kUndecided)
    return {"Weakest orders", "  None is advised: " + detail + ".\n"};
  if (weakest.changes.empty())
    return {"Weakest orders", "  No order can be weakened: " + detail + ".\n"};
  if (weakest.outcome == Advised::kUnconfirmed) {
    return {"Weakest orders",
            absl::StrCat(
                "  These passed together, but are not advised, as the search was not complete:\n",
                changes_table(weakest), "  What ran: ", detail, ".\n")};
  }
  return {"Weakest orders",
          absl::StrCat("  These can be weakened together:\n", changes_table(weakest),
                       "  That holds within these bounds: ", detail, ".\n", patch_text(weakest))};
}

}  // namespace linsift::checker
