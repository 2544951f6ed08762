#include "scenario/notation.h"

#include <algorithm>
#include <exception>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "formats/parse_value.h"
#include "models/specification.h"
#include "results/findings.h"
#include "scenario/rules.h"
#include "text/escape.h"
#include "text/value_text.h"

namespace linsift::checker {
namespace {

constexpr std::string_view kPunctuation = "();|,\"";

bool ends_name(char c) {
  return absl::ascii_isspace(c) || kPunctuation.find(c) != std::string_view::npos;
}

// A name that would not be read back bare is written as a JSON string.
std::string name_text(const std::string& name) {
  const bool bare = std::ranges::none_of(name, ends_name) && histories::printable(name) == name;
  return bare ? name : to_string(Value(name));
}

class Parser {
 public:
  Parser(const Definition& definition, std::string_view text)
      : definition_(definition), text_(text), rest_(text) {}

  absl::StatusOr<Scenario> parse() {
    std::vector<std::vector<Actions>> sections(1, std::vector<Actions>(1));
    std::size_t actions = 0;
    for (skip_spaces(); !rest_.empty(); skip_spaces()) {
      if (take(';')) {
        sections.emplace_back(1);
      } else if (take('|')) {
        sections.back().emplace_back();
      } else {
        if (++actions > kMaxActions) return fail("more than " + counted(kMaxActions, "operation"));
        absl::StatusOr<Action> action = parse_action();
        if (!action.ok()) return action.status();
        sections.back().back().push_back(*std::move(action));
      }
    }
    if (actions == 0) return fail("no operation; the operations are " + choices());
    // With a semicolon missing, the columns show which part is the parallel one.
    if (sections.size() == 1) {
      sections = {std::vector<Actions>(1), sections[0], std::vector<Actions>(1)};
    } else if (sections.size() == 2 && sections[0].size() > 1) {
      sections.emplace(sections.begin(), 1);
    } else if (sections.size() == 2 && sections[1].size() > 1) {
      sections.emplace_back(1);
    }
    if (sections.size() != 3 || sections[0].size() != 1 || sections[2].size() != 1) {
      return fail("the form is `before ; thread | thread ; after`");
    }

    Scenario scenario{.before = sections[0][0], .columns = sections[1], .after = sections[2][0]};
    if (scenario.columns.size() == 1 && scenario.columns[0].empty()) scenario.columns.clear();
    if (std::ranges::any_of(scenario.columns, &Actions::empty)) return fail("a thread is empty");
    if (scenario.columns.size() > kMaxColumns) {
      return fail("more than " + counted(kMaxColumns, "thread"));
    }
    if (const absl::Status roles = check_roles(definition_, scenario); !roles.ok()) {
      return fail(std::string(roles.message()));
    }
    return scenario;
  }

 private:
  absl::StatusOr<Action> parse_action() {
    const std::string_view start = rest_;
    std::string name;
    if (rest_.starts_with('"') || rest_.starts_with("{\"")) {
      const absl::StatusOr<Value> quoted = histories::take_value(rest_);
      if (quoted.ok() && quoted->kind() == Value::Kind::kString) name = quoted->as_string();
    } else {
      name.assign(rest_.begin(), std::ranges::find_if(rest_, ends_name));
      rest_.remove_prefix(name.size());
    }
    const auto& operations = definition_.operations;
    const auto found = std::ranges::find(operations, name, &OperationDefinition::name);
    if (found == operations.end()) {
      return fail_at(start, (name.empty() ? "expected an operation"
                                          : "unknown operation " + histories::abbreviated(name)) +
                                "; the operations are " + choices());
    }

    Action action{.operation = static_cast<std::uint32_t>(found - operations.begin()), .args = {}};
    if (!take('(')) return fail_at(rest_, "expected ( after " + name_text(name));
    if (!take(')')) {
      do {
        absl::StatusOr<Value> value = histories::take_value(rest_);
        if (!value.ok()) {
          return fail_at(rest_,
                         "an argument is not JSON: " + std::string(value.status().message()));
        }
        action.args.push_back(*std::move(value));
      } while (take(','));
      if (!take(')')) return fail_at(rest_, "expected , or )");
    }
    if (const absl::Status fit = check_arguments(definition_, action); !fit.ok()) {
      return fail_at(start, std::string(fit.message()));
    }
    return action;
  }

  void skip_spaces() {
    while (!rest_.empty() && absl::ascii_isspace(rest_[0])) rest_.remove_prefix(1);
  }

  bool take(char wanted) {
    skip_spaces();
    if (!rest_.starts_with(wanted)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  std::string choices() const {
    return absl::StrJoin(
        definition_.operations, ", ", [](std::string* out, const OperationDefinition& operation) {
          const std::vector<const char*> holes(operation.domains.size(), "_");
          *out += name_text(operation.name) + "(" + absl::StrJoin(holes, ", ") + ")";
        });
  }

  absl::Status fail(const std::string& cause) const {
    return absl::InvalidArgumentError("bad scenario `" + histories::abbreviated(text_) +
                                      "`: " + cause);
  }
  absl::Status fail_at(std::string_view where, const std::string& cause) const {
    return fail("at column " + std::to_string(text_.size() - where.size() + 1) + ", " + cause);
  }

  const Definition& definition_;
  std::string_view text_;
  std::string_view rest_;
};

}  // namespace

std::string to_text(const Definition& definition, const Action& action) {
  std::string text = name_text(definition.operations[action.operation].name) + "(";
  for (const Value& arg : action.args) {
    if (&arg != action.args.data()) text += ", ";
    histories::append_json(text, arg);
  }
  return text + ")";
}

std::string to_text(const Definition& definition, const Scenario& scenario) {
  if (definition.is_program()) return "";
  std::vector<std::string> words;
  const auto add = [&](const Actions& part) {
    for (const Action& action : part) words.push_back(to_text(definition, action));
  };
  add(scenario.before);
  words.emplace_back(";");
  for (const Actions& column : scenario.columns) {
    if (&column != scenario.columns.data()) words.emplace_back("|");
    add(column);
  }
  words.emplace_back(";");
  add(scenario.after);
  return absl::StrJoin(words, " ");
}

absl::Status check_arguments(const Definition& definition, const Action& action) {
  const OperationDefinition& operation = definition.operations[action.operation];
  const auto refuse = [&](const std::string& cause) {
    return absl::InvalidArgumentError(histories::abbreviated(to_text(definition, action)) + ": " +
                                      cause);
  };
  if (action.args.size() != operation.domains.size()) {
    return refuse("it takes " + counted(operation.domains.size(), "argument"));
  }
  try {
    operation.body->admit(action.args.data());
  } catch (const std::exception& error) {
    return refuse(histories::printable(error.what()));
  }
  if (!definition.model || operation.no_effect) return absl::OkStatus();
  const Specification& model = definition.model->specification();
  const absl::StatusOr<std::size_t> code = model.find(operation.model_name, action.args.size());
  const absl::Status admitted = code.ok() ? model.admit(*code, action.args) : code.status();
  return admitted.ok() ? admitted : refuse(std::string(admitted.message()));
}

absl::StatusOr<Scenario> parse_scenario(const Definition& definition, std::string_view text) {
  if (!definition.is_program()) return Parser(definition, text).parse();
  if (text.empty()) return Scenario();
  return absl::InvalidArgumentError("a program takes no scenario");
}

}  // namespace linsift::checker
