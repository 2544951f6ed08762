// Knossos's set: add(item), and a read() that lists every item, in any order.
#include <algorithm>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "models/built_in.h"
#include "models/versions.h"

namespace linsift::checker {
namespace {

// The items are sorted by their words.
class GrowOnlySet final : public Machine {
 public:
  enum Code : std::uint8_t { kAdd, kRead };

  State start(const Value& init) override {
    State state = Versions::kEmpty;
    for (const Value& item : init.is_null() ? std::span<const Value>() : init.as_list()) {
      state = add(state, words().encode(item), 0);
    }
    return state;
  }

  void step(State state, const Call& call, std::uint64_t place,
            std::vector<Outcome>& out) override {
    if (call.code == kAdd) return out.push_back({kDone, add(state, call.first, place)});
    // An unchecked read is not answered in full, which would cost a copy of the set.
    if (call.result == kAny || lists(call.result, versions_.items(state))) {
      out.push_back({call.result, state});
    }
  }

  std::string describe(State state) override {
    const std::size_t size = versions_.items(state).size();
    return absl::StrCat(size, size == 1 ? " item" : " items");
  }
  bool observes(const Call& call) const override { return call.code == kRead; }
  bool sees_threads() const override { return false; }

  void clear() override {
    Machine::clear();
    versions_.clear();
    lists_.clear();
    listed_ = 0;
  }
  std::size_t bytes() const override {
    return Machine::bytes() + versions_.bytes() + listed_ * sizeof(Word);
  }

 private:
  State add(State state, Word word, std::uint64_t place) {
    const std::span<const Item> items = versions_.items(state);
    const auto at = std::ranges::lower_bound(items, word, {}, &Item::word);
    if (at != items.end() && at->word == word) return state;
    return versions_.insert(state, at - items.begin(), {word}, false, place);
  }

  bool lists(Word result, std::span<const Item> items) {
    const auto [entry, is_new] = lists_.try_emplace(result);
    if (is_new) {
      const Value list = words().decode(result);
      if (list.kind() != Value::Kind::kList) {
        entry->second = {kAny};  // No item is this.
      } else {
        for (const Value& item : list.as_list()) entry->second.push_back(words().encode(item));
      }
      std::ranges::sort(entry->second);
      listed_ += entry->second.size();
    }
    return std::ranges::equal(entry->second, items, {}, {}, &Item::word);
  }

  Versions versions_{true};
  absl::flat_hash_map<Word, std::vector<Word>> lists_;  // The items of each result, sorted.
  std::size_t listed_ = 0;
};

}  // namespace

SpecificationPtr make_grow_only_set(Value init) {
  return std::make_shared<SpecificationOf<GrowOnlySet>>(
      std::vector<Signature>{{"add", 1, true}, {"read"}}, Identity{Family::kGrowOnlySet},
      std::move(init));
}

}  // namespace linsift::checker
