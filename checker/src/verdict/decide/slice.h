// Slice: a part of a history, copied out so that it can be cut down.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "linsift/history.h"
#include "search/part.h"

namespace linsift::checker {

class Slice {
 public:
  static constexpr std::size_t kBytesPerOperation = sizeof(Operation) + 16;

  // Without the part's keys, and with the edges that lie within it. The specification must outlive
  // the slice.
  explicit Slice(const Part& part);

  // The operations for which `keep(position, operation)` holds. It may weaken the copy that it is
  // given. An edge is kept if both its ends are, and the first is not pending.
  template <class Keep>
  Slice filtered(Keep keep) const {
    Slice made(*specification_, init_, history_.names);
    for (std::uint32_t i = 0; i < size(); ++i) {
      Operation operation = history_.operations[i];
      if (keep(i, operation)) made.add(std::move(operation), codes_[i], sources_[i]);
    }
    for (const History::Edge& edge : history_.edges) {
      made.add_edge(sources_[edge.before], sources_[edge.after]);
    }
    return made;
  }

  void set_init(Value init) { init_ = std::move(init); }

  // What was known at `time`: later calls are gone, and calls still open are pending. It is legal
  // if the slice is. Blocked operations, which never took effect, are left out.
  Slice until(std::int64_t time) const;

  Part part() const { return {*specification_, init_, history_, codes_, members_}; }
  std::size_t size() const { return sources_.size(); }
  const Operation& operator[](std::size_t position) const { return history_.operations[position]; }
  Operation& operator[](std::size_t position) { return history_.operations[position]; }
  const History& history() const { return history_; }
  // For each operation, its index in the history that the first slice was taken from. Ascending.
  const std::vector<std::uint32_t>& sources() const { return sources_; }
  // The position of the operation that came from `source`, if it is here.
  std::optional<std::uint32_t> find(std::uint32_t source) const;

  bool returns_nothing() const {
    return std::ranges::all_of(history_.operations, &Operation::pending);
  }
  // The distinct times of return, ascending.
  std::vector<std::int64_t> returns() const;

 private:
  Slice(const Specification& specification, Value init, const std::vector<std::string>& names);
  void add(Operation operation, std::uint16_t code, std::uint32_t source);
  void add_edge(std::uint32_t first_source, std::uint32_t second_source);

  const Specification* specification_;
  Value init_;
  History history_;
  std::vector<std::uint16_t> codes_;
  std::vector<std::uint32_t> members_;
  std::vector<std::uint32_t> sources_;
};

}  // namespace linsift::checker
