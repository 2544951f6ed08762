// CoverWatch: as items are taken away, reports each window that comes to have a thinly covered
// time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "monitors/collection.h"

namespace linsift::checker::monitors {

class CoverWatch {
 public:
  struct Watched {
    Window window;
    Index name = 0;  // The caller's own.
  };
  struct Report {
    Index name = 0;
    Time time = 0;
  };

  // A time is thinly covered once at most `allowed` items cover it. At first all of them count.
  CoverWatch(const Collection& collection, int allowed, std::span<const Watched> watched);

  void take_away(const Item& item);

  // Appends the windows that have such a time and have not been reported yet.
  void collect(std::vector<Report>& reports);

 private:
  void settle(std::size_t node);
  void descend(std::size_t node, std::int32_t above, std::vector<Report>& reports);
  void report_at(Time time, std::vector<Report>& reports);
  void report_under(std::size_t node, Time time, std::vector<Report>& reports);

  // Both trees are implicit: the root is 1, and node n has the children 2n and 2n + 1.

  // A leaf for each time. The sum from the root down to a node is the least excess of cover under
  // it, so one of any two siblings is 0.
  std::size_t first_time_leaf_;
  std::vector<std::int32_t> excess_;

  // A leaf for each window, by call. A node has one more than the latest return under it, of the
  // windows not yet reported; 0 if there are none.
  std::size_t first_window_leaf_;
  std::vector<Time> reach_;
  std::vector<Index> names_;
  std::vector<Index> called_by_;  // For each time: how many windows have begun.
};

}  // namespace linsift::checker::monitors
