// Split: a history as one part for each key (Horn and Kroening's P-compositionality).
//
// If a part is illegal, so is the whole. If all are legal, so is the whole, provided that times
// alone give its order: with ties on a thread their witnesses must also merge.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "linsift/history.h"
#include "models/hash_index.h"
#include "search/part.h"

namespace linsift::checker {

// The model of one key, under every layer of keys. `specification` itself if it has none.
const Specification& cell_of(const Specification& specification);

// Whether the model has keys, and no operation of `whole` concerns them all, as a set's size does.
bool splits_by_key(const Part& whole);

class Split {
 public:
  // `whole` splits by key. Parts are numbered in the order of their first operations.
  void divide(const Part& whole);

  std::size_t size() const { return inits_.size(); }
  Part part(const Part& whole, std::size_t number) const;
  std::size_t part_of(std::uint32_t operation) const { return numbers_[operation]; }

  // Threads may set different ones at once.
  void set_witness(std::size_t number, std::span<const std::uint32_t> witness);

  // One order of all the witnesses that keeps to the times and to `ties`, if there is one.
  bool merge(const History& history, std::span<const History::Edge> ties,
             std::vector<std::uint32_t>& witness);

 private:
  struct Turn {
    std::int64_t time;
    std::uint32_t at;  // In witnesses_.
    // NOLINTNEXTLINE(modernize-use-nullptr): it takes the implied comparison with 0 for a pointer.
    friend auto operator<=>(const Turn&, const Turn&) = default;
  };
  enum class Mark : std::uint8_t { kNew, kWaiting, kPlaced };

  std::size_t keys_ = 0;
  HashIndex index_;
  std::vector<std::uint32_t> firsts_;  // By part: an operation of it.
  std::vector<Value> inits_;
  std::vector<std::uint32_t> begins_;   // By part, in members_ and witnesses_; then the end.
  std::vector<std::uint32_t> numbers_;  // By operation.
  std::vector<std::uint32_t> members_;
  std::vector<std::uint32_t> witnesses_;  // Each padded to the size of its part.

  std::vector<Turn> turns_;
  std::vector<std::uint32_t> before_on_key_;  // These three are by operation.
  std::vector<std::uint32_t> before_on_thread_;
  std::vector<Mark> marks_;
  std::vector<std::uint32_t> waiting_;
};

}  // namespace linsift::checker
