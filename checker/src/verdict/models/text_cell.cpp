// One key of the kv model: a string that is read, replaced and appended to.
//
// Appends that overlap make a string for each of their orders. Once the history is prepared, a
// state is a prefix of something that a get returns, and all other strings are one state.
#include <algorithm>
#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "models/built_in.h"
#include "text/escape.h"

namespace linsift::checker {
namespace {

class Text final : public Machine {
 public:
  enum Code : std::uint8_t { kGet, kPut, kAppend };

  State start(const Value& init) override {
    prepared_ = false;
    return words().encode(init.is_null() ? "" : init);
  }

  State prepare(const Value& init, std::span<Call> calls, std::span<Interval>) override {
    readings_.assign(1, "");
    for (const Call& call : calls) {
      const auto text = call.code == kGet ? words().text(call.result) : std::nullopt;
      if (text) readings_.push_back(*text);
    }
    std::ranges::sort(readings_);
    prepared_ = true;
    return extend(0, init.is_null() ? "" : init.as_string());
  }

  void step(State state, const Call& call, std::uint64_t, std::vector<Outcome>& out) override {
    if (call.code == kGet) return get(state, call, out);
    const std::string_view piece = call.args->as_string();
    if (prepared_) return out.push_back({kDone, extend(call.code == kPut ? 0 : state, piece)});
    if (call.code == kPut) return out.push_back({kDone, call.first});
    out.push_back({kDone, words().encode(std::string(text_of(state)).append(piece))});
  }

  std::string describe(State state) override { return to_string(text_of(state)); }
  bool observes(const Call& call) const override {
    return call.code == kGet || call.result == kFalse;
  }
  bool overwrites(const Call& call) const override {
    return call.code == kPut && call.accepts(kDone);
  }
  bool sees_threads() const override { return false; }

 private:
  // A prepared state is this, or the first of the readings that it begins, above its length.
  static constexpr State kUnread = UINT64_MAX;

  std::string_view text_of(State state) const {
    if (!prepared_) return words().text(state).value_or("");
    return readings_[state >> 32].substr(0, state & UINT32_MAX);
  }

  // Stores answer nil for a key that was never written, so null is taken for "".
  void get(State state, const Call& call, std::vector<Outcome>& out) {
    if (call.result == kAny) return out.push_back({prepared_ ? kNull : state, state});
    if (prepared_ && state == kUnread) return;
    const std::string_view text = text_of(state);
    if (call.result == kNull ? text.empty() : words().text(call.result) == text) {
      out.push_back({call.result, state});
    }
  }

  State extend(State state, std::string_view piece) const {
    if (state == kUnread) return kUnread;
    const std::string_view stem = text_of(state);
    const auto found = std::partition_point(
        readings_.begin() + (state >> 32), readings_.end(), [&](std::string_view reading) {
          return reading.starts_with(stem) && reading.substr(stem.size()) < piece;
        });
    if (found == readings_.end() || !found->starts_with(stem) ||
        !found->substr(stem.size()).starts_with(piece)) {
      return kUnread;
    }
    return static_cast<State>(found - readings_.begin()) << 32 | (stem.size() + piece.size());
  }

  std::vector<std::string_view> readings_;  // Sorted.
  bool prepared_ = false;
};

class TextSpecification final : public SpecificationOf<Text> {
 public:
  TextSpecification() : SpecificationOf({{"get"}, {"put", 1, true}, {"append", 1, true}}) {}
  absl::Status admit(std::size_t code, std::span<const Value> args) const override {
    if (args.empty() || args[0].kind() == Value::Kind::kString) return absl::OkStatus();
    return absl::InvalidArgumentError(absl::StrCat(signatures()[code].name, " takes a string, not ",
                                                   histories::abbreviated(to_string(args[0]))));
  }
};

}  // namespace

SpecificationPtr make_text() { return std::make_shared<TextSpecification>(); }

}  // namespace linsift::checker
