// Which places in the code under test have run, over all the executions of a process.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "execution/engine.h"

namespace linsift::scheduler {

// Spares most function entries a look for assembly. It may forget.
class EnteredFunctions {
 public:
  bool surely_has(std::uintptr_t inside) const { return recent_[slot(inside)] == inside; }
  void add(std::uintptr_t inside) { recent_[slot(inside)] = inside; }

 private:
  static std::size_t slot(std::uintptr_t inside) { return inside / 16 % kSlots; }

  static constexpr std::size_t kSlots = 4096;
  std::array<std::uintptr_t, kSlots> recent_{};
};

// Atomic operations and fences, by the user's line.
class Sites {
 public:
  // Sites are visited if they are to be listed or mutated.
  void reset(const Settings& settings, bool lists) {
    are_visited_ = lists || settings.is_mutated();
  }
  bool are_visited() const { return are_visited_; }
  // Notes that the calling thread is at such an operation, and answers the order to run it with.
  MemoryOrder visit(AccessKind kind, MemoryOrder order);
  // The added fence, if the calling thread's atomic operation is on its line.
  const AddedFence* added_fence();

  // Those reached, and those of the machine code that were not.
  std::vector<AtomicSite> list() const;

 private:
  absl::flat_hash_map<std::tuple<std::uint64_t, AccessKind, MemoryOrder>, SourceLine> reached_;
  absl::flat_hash_map<std::uint64_t, SourceLine> user_lines_;
  bool are_visited_ = false;
};

}  // namespace linsift::scheduler
