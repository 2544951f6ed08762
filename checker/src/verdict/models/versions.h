// Versions: every state that an array has been in, at a constant cost for each.
//
// One version is held in full. The others are edits away from it, and reading one replays the edits
// between them (Baker's rerooting). A depth-first search reads versions that lie close together.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "models/hash_index.h"
#include "models/machine.h"

namespace linsift::checker {

struct Item {
  Word word = kNull;
  std::uint32_t tag = 0;
  std::uint32_t tally = 0;  // If not 0, which of the tallies counts its insertion.
  friend bool operator==(const Item&, const Item&) = default;
};

class Versions {
 public:
  static constexpr State kEmpty = 0;

  // If `sorted`, the items themselves all but settle their order, so the hash can ignore it.
  explicit Versions(bool sorted) : sorted_(sorted) { clear(); }

  // Good until the next call.
  std::span<const Item> items(State version) {
    if (version != current_) seek(version);
    return {buffer_.data() + begin_, end_ - begin_};
  }

  // Each gives an equal version that was made with the same `place`, if there is one. `front` says
  // which side of `index` moves to make or fill the room: the short one is faster.
  State insert(State from, std::size_t index, Item item, bool front, std::uint64_t place);
  State erase(State from, std::size_t index, bool front, std::uint64_t place);
  State replace(State from, std::size_t index, Word word, std::uint64_t place);

  // How many items with this tally were ever inserted on the way to `version`. Tallies are part of
  // a version, and must be declared before the first insertion.
  void declare_tallies(std::size_t count) { tallies_.assign(count, 0); }
  std::uint32_t tally(State version, std::uint32_t which) {
    items(version);
    return tallies_[which];
  }

  // How far the back has moved from that of the empty version. For a queue: its pushes so far.
  std::size_t back(State version) {
    items(version);
    return end_ - origin_;
  }

  void clear();
  std::size_t bytes() const {
    return budgeted_bytes(nodes_) + 2 * end_ * sizeof(Item) + index_.bytes();
  }

 private:
  enum class Change : std::uint8_t { kInsert, kErase, kFlip };
  struct Edit {
    Item item;  // For kFlip, the bits of the word that change.
    std::uint32_t index = 0;
    Change change = Change::kInsert;
    bool front = false;
    friend bool operator==(const Edit&, const Edit&) = default;
  };
  struct Node {
    Edit edit;
    std::uint32_t parent = 0;
    std::uint32_t depth = 0;
    std::uint64_t key = 0;  // In full: a false match in the index would cost a long seek.
  };

  State derive(const Edit& edit, std::uint64_t place);
  bool equal(std::uint32_t a, std::uint32_t b);
  void seek(State version);
  void apply(const Edit& edit, bool forward);
  void put(const Edit& edit);
  void take(const Edit& edit);
  void shift(std::size_t first, std::size_t last, std::ptrdiff_t by);
  std::uint64_t hash_at(std::size_t at) const {
    const std::uint64_t where = sorted_ ? buffer_[at].tag : at - origin_;
    return mix(buffer_[at].word + where * 0x632be59bd9b4e019);
  }

  bool sorted_;
  std::vector<Node> nodes_;
  HashIndex index_;

  // The version that is held in full.
  State current_ = kEmpty;
  std::vector<Item> buffer_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  std::size_t origin_ = 0;  // Where the empty version begins.
  std::uint64_t hash_ = 0;
  std::vector<std::uint32_t> tallies_;

  std::vector<std::uint32_t> descent_;
  std::vector<Item> other_items_;
  std::vector<std::uint32_t> other_tallies_;
};

}  // namespace linsift::checker
