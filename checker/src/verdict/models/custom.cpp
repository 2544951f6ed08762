// Runs a user's model: copies the state, tries every sequence of choices, and interns what results.
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "linsift/detail/custom_model.h"
#include "linsift/step.h"
#include "models/hash_index.h"
#include "models/specification.h"
#include "text/escape.h"

namespace linsift::checker {

// An odometer over the choices of one step.
class Branches {
 public:
  // Not a std::exception, so that a model's own handlers let it pass.
  struct Blocked {};

  void reset() {
    choices_.clear();
    made_ = 0;
  }

  std::size_t choose(std::size_t count) {
    if (made_ == choices_.size()) choices_.push_back({0, count});
    if (choices_[made_].count != count) {
      throw std::logic_error("a model's operation chose differently from the same state");
    }
    return choices_[made_++].taken;
  }

  // Moves to the next sequence, if there is one.
  bool advance() {
    made_ = 0;
    while (!choices_.empty() && ++choices_.back().taken == choices_.back().count) {
      choices_.pop_back();
    }
    return !choices_.empty();
  }

 private:
  struct Choice {
    std::size_t taken;
    std::size_t count;
  };
  std::vector<Choice> choices_;
  std::size_t made_ = 0;
};

namespace {

class Custom final : public Machine {
 public:
  explicit Custom(const detail::CustomModel& model) : model_(model) {}

  State start(const Value&) override {
    draft(model_.initial.get());
    return intern(0);
  }

  void step(State state, const Call& call, std::uint64_t place,
            std::vector<Outcome>& out) override {
    branches_.reset();
    do {
      void* next = draft(states_[state].get());
      Step handle(call.thread, branches_);
      Word answer = kNull;
      try {
        answer = words().encode(model_.operations[call.code].run(handle, next, call.args));
      } catch (const Branches::Blocked&) {
        continue;
      }
      if (call.returns_nothing) answer = kDone;
      if (!call.accepts(answer)) continue;
      out.push_back({answer, model_.equal(next, states_[state].get()) ? state : intern(place)});
    } while (branches_.advance());
  }

  std::string describe(State state) override {
    return model_.show == nullptr ? "" : to_string(model_.show(states_[state].get()));
  }

  void clear() override {
    Machine::clear();
    index_.clear();
    live_ = 0;
    state_bytes_ = 0;
  }

  std::size_t bytes() const override { return Machine::bytes() + index_.bytes() + state_bytes_; }

 private:
  using Owned = std::unique_ptr<void, void (*)(void*)>;
  static constexpr std::size_t kOverheadPerState = 80;

  // A copy of `from`, just past the live states. Assigning to a dead one reuses its memory.
  void* draft(const void* from) {
    if (live_ == states_.size()) {
      states_.emplace_back(model_.copy(from), model_.destroy);
    } else if (model_.assign != nullptr) {
      model_.assign(states_[live_].get(), from);
    } else {
      states_[live_].reset(model_.copy(from));
    }
    return states_[live_].get();
  }

  State intern(std::uint64_t place) {
    const void* made = states_[live_].get();
    std::size_t size = 0;
    const std::uint64_t hash = mix(model_.digest(made, size)) + place;
    const auto twin =
        index_.find(hash, [&](std::uint32_t id) { return model_.equal(made, states_[id].get()); });
    if (twin) return *twin;
    index_.insert(hash, live_);
    state_bytes_ += kOverheadPerState + 2 * size;  // A vector that has just grown is half empty.
    return live_++;
  }

  const detail::CustomModel& model_;
  std::vector<Owned> states_;
  std::size_t live_ = 0;
  std::size_t state_bytes_ = 0;
  HashIndex index_;
  Branches branches_;
};

class CustomSpecification final : public Specification {
 public:
  CustomSpecification(std::vector<Signature> signatures, detail::CustomModel model)
      : Specification(std::move(signatures)), model_(std::move(model)) {}

  std::unique_ptr<Machine> machine() const override { return std::make_unique<Custom>(model_); }

  absl::Status admit(std::size_t code, std::span<const Value> args) const override {
    const detail::ModelOperation& operation = model_.operations[code];
    try {
      operation.admit(args.data());
    } catch (const std::invalid_argument& error) {
      return absl::InvalidArgumentError(histories::printable(absl::StrCat(
          "the model's \"", operation.name, "\" cannot take these arguments: ", error.what())));
    }
    return absl::OkStatus();
  }

 private:
  detail::CustomModel model_;
};

}  // namespace
}  // namespace linsift::checker

namespace linsift {

std::size_t Step::choose(std::size_t n) {
  if (n == 0) block();
  return branches_.choose(n);
}

void Step::block() { throw checker::Branches::Blocked(); }

AnyModel detail::compile(CustomModel model) {
  std::vector<checker::Signature> signatures;
  for (const ModelOperation& operation : model.operations) {
    for (const checker::Signature& earlier : signatures) {
      if (earlier.name != operation.name || earlier.arity != operation.arity) continue;
      throw std::invalid_argument(absl::StrCat("the model has two operations named \"",
                                               histories::printable(operation.name), "\""));
    }
    signatures.push_back({.name = operation.name,
                          .arity = operation.arity,
                          .returns_nothing = operation.returns_nothing,
                          .exact_spelling = true});
  }
  return AnyModel(
      std::make_shared<checker::CustomSpecification>(std::move(signatures), std::move(model)));
}

}  // namespace linsift
