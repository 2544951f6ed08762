// A queue that can be closed. After that it takes no item, but still gives those that it holds.
#include <cstdint>
#include <string>

#include "absl/strings/str_cat.h"
#include "models/built_in.h"
#include "models/versions.h"

namespace linsift::checker {
namespace {

// A state is a version of the items, shifted left, with its lowest bit set if closed.
class ClosableChannel final : public Machine {
 public:
  enum Code : std::uint8_t {
    kSend,
    kTrySend,
    kReceive,
    kTryReceive,
    kClose,
    kClosed,
    kSize,
    kEmpty
  };

  explicit ClosableChannel(Identity identity)
      : capacity_(identity.bound == 0 ? SIZE_MAX : identity.bound) {}

  State start(const Value& init) override {
    State version = Versions::kEmpty;
    std::size_t size = 0;
    for (const Value& item : init.is_null() ? std::span<const Value>() : init.as_list()) {
      version = versions_.insert(version, size++, {words().encode(item)}, false, 0);
    }
    return version << 1;
  }

  void step(State state, const Call& call, std::uint64_t place,
            std::vector<Outcome>& out) override {
    const State version = state >> 1;
    const bool closed = (state & 1) != 0;
    const std::span<const Item> items = versions_.items(version);
    const std::size_t size = items.size();
    switch (call.code) {
      case kSend:
      case kTrySend:
        if (!closed && size < capacity_) {
          out.push_back({kDone, versions_.insert(version, size, {call.first}, false, place) << 1});
        } else if (closed || call.code == kTrySend) {
          out.push_back({kFalse, state});
        }
        return;
      case kReceive:
      case kTryReceive:
        if (size > 0) {
          const Word oldest = items[0].word;
          out.push_back({oldest, versions_.erase(version, 0, true, place) << 1 | (state & 1)});
        } else if (closed || call.code == kTryReceive) {
          out.push_back({kNull, state});
        }
        return;
      case kClose:
        if (closed) out.push_back({kFalse, state});
        return out.push_back({kDone, state | 1});
      case kClosed:
        return out.push_back({word_of(closed), state});
      default:
        out.push_back({call.code == kSize ? words().encode(size) : word_of(size == 0), state});
    }
  }

  std::string describe(State state) override {
    constexpr std::size_t kShown = 12;
    const std::span<const Item> items = versions_.items(state >> 1);
    std::string text;
    for (const Item& item : items.first(std::min(items.size(), kShown))) {
      absl::StrAppend(&text, text.empty() ? "" : ", ", to_string(words().decode(item.word)));
    }
    return absl::StrCat("[", text, items.size() > kShown ? ", ...]" : "]",
                        (state & 1) != 0 ? ", closed" : "");
  }

  // A receive that answers null or false may have taken such an item.
  bool observes(const Call& call) const override {
    const bool receives = call.code == kReceive || call.code == kTryReceive;
    return call.code >= kClosed || (!receives && call.result == kFalse);
  }
  bool sees_threads() const override { return false; }

  void clear() override {
    Machine::clear();
    versions_.clear();
  }
  std::size_t bytes() const override { return Machine::bytes() + versions_.bytes(); }

 private:
  std::size_t capacity_;
  Versions versions_{false};
};

}  // namespace

SpecificationPtr make_channel(Identity identity, Value init) {
  return std::make_shared<SpecificationOf<ClosableChannel>>(
      std::vector<Signature>{
          {.name = "send", .arity = 1, .returns_nothing = true, .aliases = {"push"}, .waits = true},
          {"try_send", 1, true, {"try_push"}},
          {.name = "receive", .aliases = {"recv", "pop"}, .waits = true},
          {"try_receive", 0, false, {"try_recv", "try_pop"}},
          {"close", 0, true},
          {"closed", 0, false, {"is_closed"}},
          {"size"},
          {"empty"}},
      identity, std::move(init));
}

}  // namespace linsift::checker
