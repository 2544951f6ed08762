// Registers that are read and written several at a time, by transactions.
#include <algorithm>
#include <string>

#include "absl/strings/str_cat.h"
#include "models/built_in.h"
#include "text/escape.h"

namespace linsift::checker {
namespace {

bool is_named(const Value& step, std::string_view word) {
  const std::string_view name = step.as_list()[0].as_string();
  return name == word || name == word.substr(0, 1);
}

bool is_step(const Value& step) {
  return step.kind() == Value::Kind::kList && step.as_list().size() == 3 &&
         step.as_list()[0].kind() == Value::Kind::kString &&
         (is_named(step, "read") || is_named(step, "write"));
}

// A state is a list of [key, value], sorted, without the values that are null.
class MultiRegister final : public Machine {
 public:
  State start(const Value& init) override {
    std::vector<Value> cells;
    if (!init.is_null()) {
      for (const Value& pair : init.as_list()) write(cells, pair.as_list()[0], pair.as_list()[1]);
    }
    return words().encode(Value::list(std::move(cells)));
  }

  void step(State state, const Call& call, std::uint64_t, std::vector<Outcome>& out) override {
    const Value before = words().decode(state);
    std::vector<Value> cells(before.as_list().begin(), before.as_list().end());
    std::vector<Value> steps(call.args->as_list().begin(), call.args->as_list().end());
    for (Value& step : steps) {
      const std::span<const Value> parts = step.as_list();
      if (is_named(step, "write")) {
        write(cells, parts[1], parts[2]);
      } else {
        step = Value::list({parts[0], parts[1], read(cells, parts[1])});
      }
    }
    Word answer = words().encode(Value::list(std::move(steps)));
    // With no result, the argument itself says what was read.
    if (call.result == kNull && answer == call.first) answer = kNull;
    if (call.accepts(answer))
      out.push_back({answer, words().encode(Value::list(std::move(cells)))});
  }

  std::string describe(State state) override { return to_string(words().decode(state)); }
  bool observes(const Call& call) const override {
    return std::ranges::all_of(call.args->as_list(),
                               [](const Value& step) { return is_named(step, "read"); });
  }
  bool sees_threads() const override { return false; }

 private:
  static std::vector<Value>::iterator locate(std::vector<Value>& cells, const Value& key) {
    return std::ranges::partition_point(cells,
                                        [&](const Value& cell) { return cell.as_list()[0] < key; });
  }

  static Value read(std::vector<Value>& cells, const Value& key) {
    const auto cell = locate(cells, key);
    return cell != cells.end() && cell->as_list()[0] == key ? cell->as_list()[1] : Value();
  }

  static void write(std::vector<Value>& cells, const Value& key, const Value& value) {
    auto cell = locate(cells, key);
    if (cell != cells.end() && cell->as_list()[0] == key) cell = cells.erase(cell);
    if (!value.is_null()) cells.insert(cell, Value::list({key, value}));
  }
};

class MultiRegisterSpecification final : public SpecificationOf<MultiRegister> {
 public:
  using SpecificationOf::SpecificationOf;
  absl::Status admit(std::size_t, std::span<const Value> args) const override {
    if (args[0].kind() == Value::Kind::kList && std::ranges::all_of(args[0].as_list(), is_step)) {
      return absl::OkStatus();
    }
    return absl::InvalidArgumentError(
        absl::StrCat(R"(txn takes a list of ["read" or "write", key, value], not )",
                     histories::abbreviated(to_string(args[0]))));
  }
};

}  // namespace

SpecificationPtr make_multi_register(Value init) {
  return std::make_shared<MultiRegisterSpecification>(
      std::vector<Signature>{{"txn", 1, true}}, Identity{Family::kMultiRegister}, std::move(init));
}

}  // namespace linsift::checker
