// Limits, budgets and thread numbers, for all the readers.
#include "formats/builder.h"

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "formats/bad_input.h"
#include "formats/limits.h"
#include "values/huge_pages.h"

namespace linsift::histories {
namespace {

// What a value owns, with the allocator's overhead.
std::size_t heap_bytes(const Value& value) {
  constexpr std::size_t kBlock = 48;
  if (value.kind() == Value::Kind::kString) return kBlock + value.as_string().size();
  if (value.kind() != Value::Kind::kList) return 0;
  std::size_t bytes = kBlock;
  for (const Value& item : value.as_list()) bytes += sizeof(Value) + heap_bytes(item);
  return bytes;
}

std::size_t heap_bytes(const Operation& operation) {
  std::size_t bytes = heap_bytes(operation.result);
  if (operation.args.size() > 1) bytes += (3 + operation.args.size()) * sizeof(Value);
  for (const Value& argument : operation.args.span()) bytes += heap_bytes(argument);
  return bytes;
}

}  // namespace

Operation& Builder::add() {
  std::vector<Operation>& operations = file_.history.operations;
  if (operations.size() == operations.capacity()) grow();
  Operation& operation = operations.emplace_back();
  operation.line = input_.line();
  return operation;
}

// Growing copies every operation and holds it twice, so once there is a sample, the rest of the
// file is taken to be like it. Room that stays unused is never touched, and so costs nothing.
void Builder::grow() {
  constexpr std::size_t kSample = 4096;
  std::vector<Operation>& operations = file_.history.operations;
  const std::size_t count = operations.size();
  if (count >= kMaxOperations) {
    throw BadInput(absl::StrCat("more than the limit of ", kMaxOperations, " operations"));
  }
  check_budgets(count * sizeof(Operation));
  const std::size_t affordable = options_.max_memory.value_or(SIZE_MAX) / sizeof(Operation);
  std::size_t wanted = std::max<std::size_t>(2 * count, 64);
  if (count >= kSample) {
    const std::size_t expected = size_hint_ / (input_.position() / count + 1) * 9 / 8;
    wanted = std::max(wanted, std::min(expected, affordable + kSample));
    // Had the next copy no room in the budget, this one must be the last.
    if (2 * wanted > affordable) wanted = std::max(wanted, affordable + kSample);
  }
  operations.reserve(std::min(wanted, kMaxOperations));
  prefer_huge_pages(operations.data(), operations.capacity() * sizeof(Operation));
}

void Builder::count_memory() {
  for (; counted_ < file_.history.operations.size(); ++counted_) {
    file_.memory += sizeof(Operation) + heap_bytes(file_.history.operations[counted_]);
  }
}

void Builder::count_values(std::size_t index) {
  if (index < counted_) file_.memory += heap_bytes(file_.history.operations[index]);
}

void Builder::check_budgets(std::size_t more_memory) {
  count_memory();
  if (options_.max_memory && file_.memory + more_memory > *options_.max_memory) {
    throw OverBudget("memory");
  }
  if (options_.deadline && std::chrono::steady_clock::now() > *options_.deadline) {
    throw OverBudget("time");
  }
}

std::uint32_t Builder::name(std::string_view text) {
  const std::uint32_t index = file_.history.intern(text);
  if (index >= kMaxNames) {
    throw BadInput(absl::StrCat("more than the limit of ", kMaxNames, " operation names"));
  }
  return index;
}

std::int32_t Builder::thread(const Value& label) {
  if (label.kind() == Value::Kind::kInteger && label.as_integer() >= 0 &&
      label.as_integer() <= INT32_MAX) {
    return static_cast<std::int32_t>(label.as_integer());
  }
  const auto [entry, is_new] = labels_.try_emplace(label);
  if (is_new) entry->second = new_thread();
  return entry->second;
}

HistoryFile Builder::finish() && {
  count_memory();
  if (unnumbered_ == 0) return std::move(file_);
  absl::flat_hash_set<std::int32_t> taken;
  for (const Operation& operation : file_.history.operations) taken.insert(operation.thread);
  std::vector<std::int32_t> unused;
  for (std::int32_t number = 0; std::ssize(unused) < unnumbered_; ++number) {
    if (!taken.contains(number)) unused.push_back(number);
  }
  for (Operation& operation : file_.history.operations) {
    if (operation.thread < 0) operation.thread = unused[-operation.thread - 1];
  }
  return std::move(file_);
}

}  // namespace linsift::histories
