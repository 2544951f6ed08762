// Makes, finds and revisits the versions of an array.
#include "models/versions.h"

#include <algorithm>
#include <cstring>

namespace linsift::checker {

State Versions::insert(State from, std::size_t index, Item item, bool front, std::uint64_t place) {
  items(from);
  return derive({item, static_cast<std::uint32_t>(index), Change::kInsert, front}, place);
}

State Versions::erase(State from, std::size_t index, bool front, std::uint64_t place) {
  const Item item = items(from)[index];
  return derive({item, static_cast<std::uint32_t>(index), Change::kErase, front}, place);
}

State Versions::replace(State from, std::size_t index, Word word, std::uint64_t place) {
  const Word flipped = items(from)[index].word ^ word;
  if (flipped == 0) return from;
  return derive({{flipped}, static_cast<std::uint32_t>(index), Change::kFlip}, place);
}

void Versions::clear() {
  nodes_.resize(1);
  index_.clear();
  tallies_.clear();
  current_ = kEmpty;
  begin_ = end_ = origin_;
  hash_ = 0;
}

State Versions::derive(const Edit& edit, std::uint64_t place) {
  const auto parent = static_cast<std::uint32_t>(current_);
  const auto made = static_cast<std::uint32_t>(nodes_.size());
  apply(edit, true);
  const std::uint64_t key = hash_ + place;
  nodes_.push_back({edit, parent, nodes_[parent].depth + 1, key});
  current_ = made;

  const auto twin = index_.find(key, [&](std::uint32_t id) {
    if (nodes_[id].key != key) return false;
    return (nodes_[id].parent == parent && nodes_[id].edit == edit) || equal(made, id);
  });
  if (!twin) {
    index_.insert(key, made);
    return made;
  }
  if (current_ == made) seek(parent);
  nodes_.pop_back();
  return *twin;
}

bool Versions::equal(std::uint32_t a, std::uint32_t b) {
  const std::span<const Item> first = items(a);
  other_items_.assign(first.begin(), first.end());
  other_tallies_ = tallies_;
  const std::size_t first_back = back(a);
  return std::ranges::equal(items(b), other_items_) && tallies_ == other_tallies_ &&
         (sorted_ || back(b) == first_back);
}

void Versions::seek(State version) {
  auto from = static_cast<std::uint32_t>(current_);
  auto to = static_cast<std::uint32_t>(version);
  while (from != to) {
    if (nodes_[from].depth >= nodes_[to].depth) {
      apply(nodes_[from].edit, false);
      from = nodes_[from].parent;
    } else {
      descent_.push_back(to);
      to = nodes_[to].parent;
    }
  }
  for (; !descent_.empty(); descent_.pop_back()) apply(nodes_[descent_.back()].edit, true);
  current_ = version;
}

void Versions::apply(const Edit& edit, bool forward) {
  if (edit.change == Change::kFlip) {
    const std::size_t at = begin_ + edit.index;
    hash_ -= hash_at(at);
    buffer_[at].word ^= edit.item.word;
    hash_ += hash_at(at);
    return;
  }
  const bool inserts = edit.change == Change::kInsert;
  if (inserts && edit.item.tally != 0) tallies_[edit.item.tally] += forward ? 1 : -1;
  inserts == forward ? put(edit) : take(edit);
}

void Versions::put(const Edit& edit) {
  if (edit.front) {
    if (begin_ == 0) {
      const std::size_t room = end_ + 16;
      buffer_.insert(buffer_.begin(), room, Item());
      begin_ += room;
      end_ += room;
      origin_ += room;
    }
    shift(begin_, begin_ + edit.index, -1);
    --begin_;
  } else {
    if (end_ == buffer_.size()) buffer_.emplace_back();
    shift(begin_ + edit.index, end_, 1);
    ++end_;
  }
  buffer_[begin_ + edit.index] = edit.item;
  hash_ += hash_at(begin_ + edit.index);
}

void Versions::take(const Edit& edit) {
  const std::size_t at = begin_ + edit.index;
  hash_ -= hash_at(at);
  if (edit.front) {
    shift(begin_++, at, 1);
  } else {
    shift(at + 1, end_--, -1);
  }
}

void Versions::shift(std::size_t first, std::size_t last, std::ptrdiff_t by) {
  if (first == last) return;
  for (std::size_t at = first; !sorted_ && at < last; ++at) hash_ -= hash_at(at);
  std::memmove(&buffer_[first + by], &buffer_[first], (last - first) * sizeof(Item));
  for (std::size_t at = first; !sorted_ && at < last; ++at) hash_ += hash_at(at + by);
}

}  // namespace linsift::checker
