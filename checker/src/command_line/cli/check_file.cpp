// One file's way from bytes to a report, within one budget of time and one of memory.
#include "cli/check_file.h"

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <new>
#include <system_error>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "cli/finding.h"
#include "formats/reader.h"
#include "models/catalog.h"
#include "text/escape.h"
#include "values/precedence.h"

namespace linsift::checker {
namespace {

using Clock = std::chrono::steady_clock;

absl::StatusOr<AnyModel> model_for(const CheckCommand& command, const std::string& name,
                                   const histories::Header& header, const History& history) {
  if (name.empty()) {
    return absl::InvalidArgumentError("the file names no model, so give --model, one of: " +
                                      model_choices());
  }
  absl::StatusOr<AnyModel> model =
      model_by_name(name, command.init.value_or(header.init.value_or(Value())));
  if (!model.ok()) return model;
  const AnyModel meant = model_for_history(*model, history);
  return command.independent ? independent(meant) : meant;
}

// A file's may_fail is taken as settled, since the file may be a cut of a longer history.
void add_warnings(const History& history, std::vector<std::string>& warnings) {
  const std::vector<Operation>& operations = history.operations;
  const auto relies_on_may_fail = [](const Operation& operation) {
    return operation.may_fail && !operation.pending &&
           (operation.result.is_null() || operation.result == Value(false));
  };
  constexpr std::size_t kWorthSorting = 100'000;
  if (operations.size() > kWorthSorting ||
      std::none_of(operations.begin(), operations.end(), relies_on_may_fail)) {
    return;
  }
  const std::vector<bool> overlaps = histories::overlapping(history);
  for (std::size_t i = 0; i < operations.size(); ++i) {
    if (overlaps[i] || !relies_on_may_fail(operations[i])) continue;
    warnings.push_back(absl::StrCat("the operation on line ", operations[i].line,
                                    " overlaps no other here, yet its \"may_fail\" is honoured"));
    return;
  }
}

class FileCheck {
 public:
  FileCheck(const CheckCommand& command, const std::string& path, int jobs)
      : command_(command), jobs_(jobs), deadline_(Clock::now() + command.time) {
    finding_.path = path;
  }

  FileReport run() && {
    try {
      examine();
    } catch (const std::bad_alloc&) {
      // A verdict that was reached stands, though unexplained.
      if (finding_.decision.verdict == Verdict::kUnknown)
        finding_.decision.reason = "memory ran out";
    }
    FileReport report{exit(), command_.json ? as_json(finding_) : as_text(finding_), ""};
    for (const std::string& warning : warnings_) {
      absl::StrAppend(&report.err, histories::printable(finding_.path), ": warning: ", warning,
                      "\n");
    }
    if (!finding_.error.empty()) {
      absl::StrAppend(&report.err, finding_.error, "\n");
    } else if (!command_.html.empty()) {
      write_page(report);
    }
    return report;
  }

 private:
  void examine() {
    absl::StatusOr<histories::HistoryFile> file = histories::read_history_file(
        finding_.path,
        {command_.independent, command_.literal_nil, deadline_, command_.max_memory});
    if (!file.ok()) {
      (absl::IsResourceExhausted(file.status()) ? finding_.decision.reason : finding_.error) =
          std::string(file.status().message());
      return;
    }
    finding_.history = std::move(file->history);
    finding_.model = command_.model.empty() ? file->header.model : command_.model;
    history_memory_ = file->memory;
    warnings_ = std::move(file->warnings);
    add_warnings(finding_.history, warnings_);
    const absl::StatusOr<AnyModel> model =
        model_for(command_, finding_.model, file->header, finding_.history);
    if (!model.ok()) return refuse(model.status());

    const Clock::time_point start = Clock::now();
    absl::StatusOr<Decision> decision = decide_recorded(*model, finding_.history, what_is_left());
    finding_.check_seconds = std::chrono::duration<double>(Clock::now() - start).count();
    if (!decision.ok()) return refuse(decision.status());
    finding_.decision = *std::move(decision);
    explain_verdict(*model);
  }

  void explain_verdict(const AnyModel& model) {
    const History& history = finding_.history;
    if (finding_.decision.verdict == Verdict::kLinearizable && !command_.html.empty()) {
      finding_.explanation = narrate(model, history, finding_.decision, what_is_left());
    }
    if (finding_.decision.verdict != Verdict::kNotLinearizable) return;
    finding_.explanation = explain(model, history, finding_.decision, what_is_left());
    // A hint is a courtesy: it must not take longer than the verdict did.
    constexpr std::size_t kMaxHinted = 10'000;
    if (command_.json || history.operations.size() > kMaxHinted) return;
    Settings settings = what_is_left();
    settings.max_steps = 200'000;
    finding_.hint = weaker_contract(model, history, settings);
  }

  Settings what_is_left() const {
    return {.algorithm = command_.algorithm,
            .time = std::max<std::chrono::nanoseconds>(deadline_ - Clock::now(), {}),
            .max_memory = command_.max_memory - std::min(command_.max_memory, history_memory_),
            .jobs = jobs_,
            .wants_witness = !command_.html.empty()};
  }

  // The checker's errors open with "LINE: " if they have a line.
  void refuse(const absl::Status& status) {
    const bool has_line = !status.message().empty() && absl::ascii_isdigit(status.message()[0]);
    finding_.error =
        absl::StrCat(histories::printable(finding_.path), has_line ? ":" : ": ", status.message());
  }

  Exit exit() const {
    if (!finding_.error.empty()) return Exit::kBadInput;
    if (finding_.decision.verdict == Verdict::kUnknown) return Exit::kInconclusive;
    return finding_.decision.verdict == Verdict::kLinearizable ? Exit::kPassed : Exit::kViolation;
  }

  void write_page(FileReport& report) const {
    std::ofstream out(command_.html, std::ios::binary);
    if (out) out << render_page(as_page(finding_), finding_.history);
    out.close();
    if (out) return;
    absl::StrAppend(&report.err, "linsift: cannot write ", histories::printable(command_.html),
                    ": ", std::generic_category().message(errno), "\n");
    report.exit = Exit::kBadInput;
  }

  const CheckCommand& command_;
  int jobs_;
  Clock::time_point deadline_;
  std::size_t history_memory_ = 0;
  Finding finding_;
  std::vector<std::string> warnings_;
};

}  // namespace

FileReport check_file(const CheckCommand& command, const std::string& path, int jobs) {
  return FileCheck(command, path, jobs).run();
}

}  // namespace linsift::checker
