// Checkpoint: the totals of the units that a search has finished, kept in the file of --checkpoint.
//
// One file serves all the tests of an executable. It is replaced whole, so a kill leaves the old
// one or the new.
#pragma once

#include <chrono>
#include <map>
#include <string>

#include "absl/status/statusor.h"
#include "campaign/tally.h"
#include "campaign/task.h"

namespace linsift::checker {

class Checkpoint {
 public:
  // Sets `totals`, and whether the task is isolated, if the file has this test. It refuses a file
  // that is anything else than a checkpoint of this binary with these flags, or cannot be written.
  static absl::StatusOr<Checkpoint> open(Task& task, Totals& totals);

  // It waits a while between writes, unless told to write `now`.
  void save(const Task& task, const Totals& totals, bool now);
  // Of the last write.
  const absl::Status& status() const { return status_; }

 private:
  struct Entry {
    std::string flags;
    bool isolated = false;
    std::string totals;
  };

  std::map<std::string, Entry> entries_;  // By test.
  std::chrono::steady_clock::time_point next_write_;
  absl::Status status_;
};

}  // namespace linsift::checker
