// A model for each key, as one model. Histories are split by key where that is sound, so this
// machine runs only those with edges, awkward ties or operations on all keys, and models that are
// stepped by hand.
#include <algorithm>
#include <set>
#include <string>

#include "absl/strings/str_cat.h"
#include "models/built_in.h"
#include "models/versions.h"

namespace linsift::checker {
namespace {

// The operations on all keys of a set or a map, in the order of their codes.
enum class Overall : std::uint8_t { kSize, kEmpty, kClear };

bool has_overall_operations(Family family) {
  return family == Family::kSet || family == Family::kMap;
}

// Item i of a state is the state of the i-th key that the machine has met. Keys past the end have
// their first state, or are vacant if the state has the bit kCleared.
class Keyed final : public Machine {
 public:
  explicit Keyed(const Specification& whole) : whole_(whole), cell_(whole.per_key()->machine()) {
    if (!has_overall_operations(whole.identity().family) || whole.init().is_null()) return;
    const bool is_set = whole.identity().family == Family::kSet;
    std::set<Value> keys;
    for (const Value& item : whole.init().as_list()) keys.insert(is_set ? item : item.as_list()[0]);
    first_size_ = std::ssize(keys);
  }

  State start(const Value&) override { return Versions::kEmpty; }

  void declare(const Call& call) override {
    if (overall(call)) return;
    number_of(call);
    cell_->declare(inner(call));
  }

  void step(State state, const Call& call, std::uint64_t place,
            std::vector<Outcome>& out) override {
    if (const std::optional<Overall> what = overall(call)) return out.push_back(step(state, *what));
    const std::size_t key = number_of(call);
    const std::span<const Item> items = versions_.items(state & ~kCleared);
    const std::size_t size = items.size();
    const State before = key < size ? items[key].word : untouched(state, key);
    for (const Outcome& outcome : cell_->outcomes(before, inner(call))) {
      State next = state & ~kCleared;
      if (outcome.next != before) {
        for (std::size_t i = size; i <= key; ++i) {
          next = versions_.insert(next, i, {untouched(state, i)}, false, place);
        }
        next = versions_.replace(next, key, outcome.next, place);
      }
      out.push_back(
          {translate(outcome.answer, cell_->words(), words()), next | (state & kCleared)});
    }
  }

  std::string describe(State state) override {
    const std::span<const Item> items = versions_.items(state & ~kCleared);
    std::string text;
    for (std::size_t i = 0; i < std::min(keys_.size(), kKeysShown); ++i) {
      absl::StrAppend(&text, i == 0 ? "" : ", ", to_string(words().decode(keys_[i].word)), ": ",
                      cell_->describe(i < items.size() ? items[i].word : untouched(state, i)));
    }
    return absl::StrCat("{", text, keys_.size() > kKeysShown ? ", ...}" : "}");
  }

  bool observes(const Call& call) const override {
    return overall(call) ? overall(call) != Overall::kClear : cell_->observes(inner(call));
  }
  bool overwrites(const Call& call) const override {
    return overall(call) == Overall::kClear && call.accepts(kDone);
  }
  bool sees_threads() const override { return cell_->sees_threads(); }

  void clear() override {
    Machine::clear();
    cell_->clear();
    versions_.clear();
    keys_.clear();
    index_.clear();
  }

  std::size_t bytes() const override {
    return Machine::bytes() + cell_->bytes() + versions_.bytes() + budgeted_bytes(keys_) +
           index_.bytes();
  }

 private:
  static constexpr std::size_t kKeysShown = 12;
  static constexpr State kCleared = State{1} << 63;
  struct Key {
    Word word;
    State first;
  };

  static Word translate(Word word, const Words& from, Words& to) {
    return word == kAny || word == kDone ? word : to.encode(from.decode(word));
  }

  std::optional<Overall> overall(const Call& call) const {
    const std::size_t keyed = whole_.per_key()->signatures().size();
    return call.code < keyed ? std::nullopt
                             : std::optional(static_cast<Overall>(call.code - keyed));
  }

  State vacant() { return cell_->start(whole_.per_key()->init()); }
  State untouched(State state, std::size_t key) {
    return (state & kCleared) != 0 ? vacant() : keys_[key].first;
  }

  Outcome step(State state, Overall what) {
    if (what == Overall::kClear) return {kDone, first_size_ == 0 ? Versions::kEmpty : kCleared};
    std::int64_t size = (state & kCleared) != 0 ? 0 : first_size_;
    const State none = vacant();
    const std::span<const Item> items = versions_.items(state & ~kCleared);
    for (std::size_t i = 0; i < items.size(); ++i) {
      size += (items[i].word != none ? 1 : 0) - (untouched(state, i) != none ? 1 : 0);
    }
    return {what == Overall::kSize ? words().encode(size) : word_of(size == 0), state};
  }

  std::size_t number_of(const Call& call) {
    const std::uint64_t hash = mix(call.first);
    const auto known =
        index_.find(hash, [&](std::uint32_t i) { return keys_[i].word == call.first; });
    if (known) return *known;
    index_.insert(hash, keys_.size());
    keys_.push_back({call.first, cell_->start(whole_.init_of(call.args[0]))});
    return keys_.size() - 1;
  }

  Call inner(const Call& call) const {
    const Signature& signature = whole_.per_key()->signatures()[call.code];
    Call made = cell_->bind(call.code, signature, {call.args + 1, signature.arity}, call.thread);
    made.result = translate(call.result, words(), cell_->words());
    return made;
  }

  const Specification& whole_;
  std::unique_ptr<Machine> cell_;
  std::int64_t first_size_ = 0;
  Versions versions_{false};
  std::vector<Key> keys_;
  HashIndex index_;
};

std::vector<Signature> with_key(std::span<const Signature> signatures, Family family) {
  std::vector<Signature> keyed(signatures.begin(), signatures.end());
  for (Signature& each : keyed) ++each.arity;
  if (has_overall_operations(family))
    keyed.insert(keyed.end(), {{"size"}, {"empty"}, {"clear", 0, true}});
  return keyed;
}

class KeyedSpecification final : public Specification {
 public:
  using Inits = std::vector<std::pair<Value, Value>>;

  KeyedSpecification(SpecificationPtr cell, Identity identity, Value init, Inits inits)
      : Specification(with_key(cell->signatures(), identity.family), identity, std::move(init)),
        cell_(std::move(cell)),
        inits_(std::move(inits)) {}

  std::unique_ptr<Machine> machine() const override { return std::make_unique<Keyed>(*this); }
  const Specification* per_key() const override { return cell_.get(); }

  Value init_of(const Value& key) const override {
    const auto found = std::ranges::lower_bound(inits_, key, {}, &Inits::value_type::first);
    return found != inits_.end() && found->first == key ? found->second : cell_->init();
  }

  absl::Status admit(std::size_t code, std::span<const Value> args) const override {
    return args.empty() ? absl::OkStatus() : cell_->admit(code, args.subspan(1));
  }

 private:
  SpecificationPtr cell_;
  Inits inits_;
};

}  // namespace

SpecificationPtr make_keyed(SpecificationPtr cell, Identity identity, Value init,
                            std::vector<std::pair<Value, Value>> inits) {
  return std::make_shared<KeyedSpecification>(std::move(cell), identity, std::move(init),
                                              std::move(inits));
}

}  // namespace linsift::checker
