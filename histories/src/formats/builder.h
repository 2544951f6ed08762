// Builder: collects a file's operations, whatever its form, within the limits and the budgets.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "formats/input.h"
#include "formats/reader.h"

namespace linsift::histories {

class Builder {
 public:
  // `size_hint` is the file's size on disk, or 0.
  Builder(const Input& input, const ReadOptions& options, std::uint64_t size_hint)
      : input_(input), options_(options), size_hint_(size_hint) {}

  const ReadOptions& options() const { return options_; }
  HistoryFile& file() { return file_; }

  // A new operation on the line that the input has reached. Throws BadInput or OverBudget.
  Operation& add();
  // The index of an operation's name.
  std::uint32_t name(std::string_view text);
  // The number of a thread, which a file may name by any value, such as a pthread_t or a string.
  std::int32_t thread(const Value& label);
  // A thread that no label names.
  std::int32_t new_thread() { return -++unnumbered_; }

  // Adds to the memory in use the values that an earlier operation has just been given.
  void count_values(std::size_t index);
  // Throws OverBudget. It is called each time that more input is fetched.
  void check_budgets(std::size_t more_memory = 0);

  // Gives the threads that had no small number the lowest ones left.
  HistoryFile finish() &&;

 private:
  void grow();
  void count_memory();

  const Input& input_;
  const ReadOptions& options_;
  std::uint64_t size_hint_;
  HistoryFile file_;
  absl::flat_hash_map<Value, std::int32_t> labels_;
  std::int32_t unnumbered_ = 0;
  std::size_t counted_ = 0;  // The operations that file_.memory covers.
};

}  // namespace linsift::histories
