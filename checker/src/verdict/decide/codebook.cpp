// Resolves names and validates operations.
#include "decide/codebook.h"

#include "absl/strings/str_cat.h"
#include "values/validate.h"

namespace linsift::checker {
namespace {

absl::Status refusal(const History& history, std::size_t index, absl::string_view cause) {
  const std::uint32_t line = index < history.operations.size() ? history.operations[index].line : 0;
  return absl::InvalidArgumentError(line != 0 ? absl::StrCat(line, ": ", cause)
                                              : absl::StrCat("operation ", index, ": ", cause));
}

}  // namespace

absl::Status flaw_of(const History& history) {
  const std::optional<histories::Flaw> flaw = histories::find_flaw(history);
  return flaw ? refusal(history, flaw->operation, flaw->cause) : absl::OkStatus();
}

absl::Status Codebook::read(const History& history) {
  if (names_ != history.names) {
    names_ = history.names;
    meanings_.assign(names_.size(), Meaning());
  }
  const std::size_t count = history.operations.size();
  codes_.resize(count);
  members_.reserve(count);
  while (members_.size() < count) members_.push_back(static_cast<std::uint32_t>(members_.size()));

  for (std::size_t i = 0; i < count; ++i) {
    const Operation& operation = history.operations[i];
    if (operation.name >= names_.size() ||
        (!operation.pending && (operation.blocked || operation.ret < operation.call))) {
      return flaw_of(history);
    }
    const std::span<const Value> args = operation.args.span();
    Meaning& meaning = meanings_[operation.name];
    if (meaning.arity != args.size()) {
      const absl::StatusOr<std::size_t> code =
          specification_.find(names_[operation.name], args.size());
      if (!code.ok()) return refusal(history, i, code.status().message());
      meaning = {args.size(), static_cast<std::uint16_t>(*code)};
    }
    codes_[i] = meaning.code;
    if (args.empty()) continue;
    const absl::Status admitted = specification_.admit(meaning.code, args);
    if (!admitted.ok()) return refusal(history, i, admitted.message());
  }
  for (const History::Edge& edge : history.edges) {
    if (edge.before >= count || edge.after >= count || history.operations[edge.before].pending) {
      return flaw_of(history);
    }
  }
  return absl::OkStatus();
}

}  // namespace linsift::checker
