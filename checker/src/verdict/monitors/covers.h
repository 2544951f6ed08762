// Covers: names a few items that between them are held throughout a window. They are the reason
// why an operation in that window cannot have found what it did.
#pragma once

#include <span>
#include <vector>

#include "monitors/collection.h"

namespace linsift::checker::monitors {

class Covers {
 public:
  // Only `candidates` are ever named.
  Covers(const Collection& collection, std::vector<Index> candidates);

  // The fewest candidates, `except` not among them, that cover all of `window`. Some must.
  std::vector<Index> of(Window window, Index except = kNone) const;

 private:
  // The two items that are held longest, of a candidate and those before it.
  struct Leaders {
    Index first = kNone;
    Index second = kNone;
  };

  std::span<const Item> items_;
  std::vector<Index> candidates_;  // By held_after().
  std::vector<Leaders> leaders_;
};

}  // namespace linsift::checker::monitors
