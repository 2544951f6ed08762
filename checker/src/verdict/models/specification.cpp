// Looks up a model's operations by name.
#include "models/specification.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "text/escape.h"
#include "text/value_text.h"

namespace linsift::checker {

bool Signature::answers_to(std::string_view spelling) const {
  const auto matches = [&](std::string_view known) {
    return known == spelling ||
           (!exact_spelling && histories::folded_name(known) == histories::folded_name(spelling));
  };
  return matches(name) || std::ranges::any_of(aliases, matches);
}

absl::StatusOr<std::size_t> Specification::find(std::string_view name, std::size_t arity) const {
  const Signature* namesake = nullptr;
  for (std::size_t code = 0; code < signatures_.size(); ++code) {
    const Signature& each = signatures_[code];
    if (!each.answers_to(name)) continue;
    if (each.arity == arity) return code;
    namesake = &each;
  }
  const std::string shown = histories::abbreviated(name);
  if (namesake != nullptr) {
    return absl::InvalidArgumentError(
        absl::StrCat("the model's \"", shown, "\" takes ", namesake->arity, " argument",
                     namesake->arity == 1 ? "" : "s", ", not ", arity));
  }
  const auto spell = [](std::string* out, const Signature& each) {
    absl::StrAppend(out, histories::printable(each.name));
    for (const std::string& alias : each.aliases) absl::StrAppend(out, "/", alias);
  };
  return absl::InvalidArgumentError(
      absl::StrCat("the model has no operation \"", shown, "\"; it has ",
                   signatures_.empty() ? "none" : absl::StrJoin(signatures_, ", ", spell)));
}

}  // namespace linsift::checker
