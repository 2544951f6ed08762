// A counting semaphore and a reader-writer lock. As with the mutex, what cannot be done answers
// false, so one operation serves both the form that tries and the form that waits.
#include <cstdint>
#include <string>

#include "absl/strings/str_cat.h"
#include "models/built_in.h"
#include "text/escape.h"

namespace linsift::checker {
namespace {

// The state is the number of permits.
class Semaphore final : public Machine {
 public:
  enum Code : std::uint8_t { kAcquire, kRelease, kAcquireMany, kReleaseMany, kAvailable };

  State start(const Value& init) override { return init.is_null() ? 0 : init.as_integer(); }

  void step(State permits, const Call& call, std::uint64_t, std::vector<Outcome>& out) override {
    if (call.code == kAvailable) return out.push_back({words().encode(permits), permits});
    const State count = call.code < kAcquireMany ? 1 : call.args->as_integer();
    if (call.code == kRelease || call.code == kReleaseMany) {
      return out.push_back({kDone, permits + count});
    }
    out.push_back(permits >= count ? Outcome{kDone, permits - count} : Outcome{kFalse, permits});
  }

  std::string describe(State permits) override {
    return absl::StrCat(permits, permits == 1 ? " permit" : " permits");
  }
  bool observes(const Call& call) const override {
    return call.code == kAvailable || call.result == kFalse;
  }
  bool sees_threads() const override { return false; }
};

class SemaphoreSpecification final : public SpecificationOf<Semaphore> {
 public:
  using SpecificationOf::SpecificationOf;
  absl::Status admit(std::size_t, std::span<const Value> args) const override {
    if (args.empty() || is_permit_count(args[0])) return absl::OkStatus();
    return absl::InvalidArgumentError(
        absl::StrCat("a number of permits is an integer from 0 to 2^32, not ",
                     histories::abbreviated(to_string(args[0]))));
  }
};

// The state is the number of readers, or kWriter.
class ReaderWriterLock final : public Machine {
 public:
  enum Code : std::uint8_t { kLock, kUnlock, kLockShared, kUnlockShared };
  static constexpr State kWriter = UINT64_MAX;

  State start(const Value&) override { return 0; }

  void step(State state, const Call& call, std::uint64_t, std::vector<Outcome>& out) override {
    const auto move_if = [&](bool allowed, State next) {
      out.push_back(allowed ? Outcome{kDone, next} : Outcome{kFalse, state});
    };
    switch (call.code) {
      case kLock:
        return move_if(state == 0, kWriter);
      case kUnlock:
        return move_if(state == kWriter, 0);
      case kLockShared:
        return move_if(state != kWriter, state + 1);
      default:
        return move_if(state != kWriter && state != 0, state - 1);
    }
  }

  std::string describe(State state) override {
    if (state == 0) return "free";
    if (state == kWriter) return "held by a writer";
    return absl::StrCat("held by ", state, state == 1 ? " reader" : " readers");
  }
  bool observes(const Call& call) const override { return call.result == kFalse; }
  bool sees_threads() const override { return false; }
};

}  // namespace

bool is_permit_count(const Value& value) {
  constexpr std::int64_t kMost = std::int64_t{1} << 32;  // So that no history can overflow the sum.
  return value.kind() == Value::Kind::kInteger && value.as_integer() >= 0 &&
         value.as_integer() <= kMost;
}

SpecificationPtr make_semaphore(Value init) {
  return std::make_shared<SemaphoreSpecification>(
      std::vector<Signature>{{"acquire", 0, true, {"try_acquire"}},
                             {"release", 0, true},
                             {"acquire", 1, true, {"try_acquire"}},
                             {"release", 1, true},
                             {"available"}},
      Identity{Family::kSemaphore}, std::move(init));
}

SpecificationPtr make_rw_lock() {
  return std::make_shared<SpecificationOf<ReaderWriterLock>>(
      std::vector<Signature>{{"lock", 0, true, {"try_lock"}},
                             {"unlock", 0, true},
                             {"lock_shared", 0, true, {"try_lock_shared"}},
                             {"unlock_shared", 0, true}},
      Identity{Family::kRwLock});
}

}  // namespace linsift::checker
