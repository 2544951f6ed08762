// Which places in the code under test have run, over all the executions of a process.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "execution/engine.h"
#include "runtime/thread.h"

namespace linsift::scheduler {

class EnteredFunctions {
 public:
  bool surely_has(std::uintptr_t inside) const { return recent_[slot(inside)] == inside; }
  void add(std::uintptr_t inside);
  std::vector<std::uintptr_t> sorted() const;

 private:
  static std::size_t slot(std::uintptr_t inside) { return inside / 16 % kSlots; }

  static constexpr std::size_t kSlots = 4096;
  std::array<std::uintptr_t, kSlots> recent_{};
  absl::flat_hash_set<std::uintptr_t> all_;
};

// Atomic operations and fences, by the user's line.
class Sites {
 public:
  // Notes that `thread` is at such an operation, and answers the order to run it with.
  MemoryOrder visit(const Thread& thread, AccessKind kind, MemoryOrder order,
                    const std::optional<Mutation>& mutation);

  // Whether `thread` is at the update with which a std::atomic<shared_ptr> unlocks itself.
  bool at_pointer_unlock(const Thread& thread);

  // Those reached, and those of the machine code that were not.
  std::vector<AtomicSite> list() const;

 private:
  absl::flat_hash_map<std::tuple<std::uint64_t, AccessKind, MemoryOrder>, SourceLine> reached_;
  absl::flat_hash_map<std::uint64_t, bool> pointer_unlocks_;
};

}  // namespace linsift::scheduler
