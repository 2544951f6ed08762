// --corpus: the executions that showed something new, as schedule files in a directory.
//
// Features mean nothing to another process or build, so a search runs the files again and learns
// from that. A file is named by its contents, written whole and never changed, so any number of
// runs can share a directory.
#pragma once

#include <vector>

#include "absl/status/statusor.h"
#include "campaign/task.h"
#include "feedback/knowledge.h"

namespace linsift::checker {

// Those of this test that the task could have run itself. Notes say what was passed over. It makes
// the directory, so that a bad path shows before the search.
absl::StatusOr<std::vector<Sample>> load_corpus(const Task& task, std::vector<std::string>& notes);

// What was kept from `first_unit` on. Answers how many executions that is.
absl::StatusOr<std::size_t> save_corpus(const Task& task, const Knowledge& knowledge,
                                        std::uint64_t first_unit);

}  // namespace linsift::checker
