// Limits: each way in which a run can leave something out, and what that does to its verdict.
//
// Whoever takes a shortcut records its limit there and then. A new limit is one row of kLimits, and
// the same row in docs/what-a-pass-means.md.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace linsift::scheduler {

// What a limit does to a run that found no failure, unless --allow accepts it.
enum class Effect : std::uint8_t {
  kNote,          // It passes, and the pass line names the limit.
  kNotComplete,   // Likewise, but an exhaustive search may not say `complete`.
  kInconclusive,  // It exits 3.
};

struct LimitRow {
  std::string_view name;  // For --allow and --json.
  Effect sampling;
  Effect exhaustive;
  Effect stress;
  std::string_view words;  // What happened, and what to do. `{}` stands for its subjects.
};

// clang-format off
inline constexpr auto kLimits = [] {
  using enum Effect;
  return std::to_array<LimitRow>({
    {"unseen-code", kInconclusive, kInconclusive, kNote, "threads share state inside code that is not instrumented: {}. Build it with linsift_instrument"},
    {"hidden-instruction", kInconclusive, kInconclusive, kNote, "the scheduler cannot see the inline assembly {}. Use the stress build"},

    {"race-detector-off", kInconclusive, kInconclusive, kInconclusive, "ThreadSanitizer missed a planted race, so it checked nothing: see TSAN_OPTIONS"},
    {"step-limit", kInconclusive, kInconclusive, kNote, "an execution ran into the step limit: {}"},
    {"unordered-plain-write", kNote, kNote, kNote, "under weak memory, an atomic load read an unordered plain write"},
  });
}();
// clang-format on

// A row of kLimits. In source it is written as its name, which is checked at compile time.
class Limit {
 public:
  constexpr Limit() = default;
  consteval Limit(const char* name) : Limit(named(name).value()) {}

  static constexpr std::optional<Limit> named(std::string_view name) {
    for (Limit limit; limit.index_ < kLimits.size(); ++limit.index_) {
      if (limit.row().name == name) return limit;
    }
    return std::nullopt;
  }

  constexpr std::size_t index() const { return index_; }
  constexpr const LimitRow& row() const { return kLimits[index_]; }
  friend bool operator==(Limit, Limit) = default;

 private:
  std::uint8_t index_ = 0;
};

class LimitSet {
 public:
  void add(Limit limit) { bits_ |= std::uint64_t{1} << limit.index(); }
  void add(LimitSet other) { bits_ |= other.bits_; }
  bool has(Limit limit) const { return (bits_ >> limit.index() & 1) != 0; }

 private:
  static_assert(kLimits.size() <= 64);
  std::uint64_t bits_ = 0;
};

// A limit that came into play.
struct LimitHit {
  Limit limit;
  std::string subject;  // What --allow LIMIT:NAME matches, such as a library. It may be empty.

  friend bool operator==(const LimitHit&, const LimitHit&) = default;
};

}  // namespace linsift::scheduler
