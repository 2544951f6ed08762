// What a Jepsen event's :value means for each :f. Jepsen has that one field where an operation has
// keys, arguments and a result.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/reader.h"
#include "linsift/history.h"

namespace linsift::histories {

// Keywords are strings, without the colon.
struct JepsenEvent {
  // The field of this name, to be filled; null for one that means nothing here.
  Value* field(std::string_view name);

  Value process;
  Value type;
  Value f;
  Value key;
  Value value;
  bool has_value = false;  // It may be nil all the same.
  bool holds_set = false;  // So the order of a list in the value may not be the file's.
  // Why `value` could not be read. It matters only if the value does: a nemesis's may be anything.
  std::optional<std::string> bad_value;
};

enum class Shape : std::uint8_t {
  kQuery,        // The completion's value is the result.
  kCommand,      // The value is the argument, and there is no result.
  kBare,         // There is neither.
  kAddition,     // The value is the argument, and the result was not recorded.
  kAttempt,      // The value is the argument; :ok means true, unless its value is a bool.
  kSwap,         // The value is [old new]; :ok means true, unless its value is a bool.
  kTransaction,  // The value is a list of steps.
  kDrain,        // The completion's value lists what a run of dequeues gave.
  kOther,        // The invocation's value, if any, is the argument; the completion's is the result.
};

// An event's value, parted from the key that leads an operation's arguments.
struct Payload {
  std::optional<Value> key;
  Value value;
};

// One :f. All that takes an event throws BadInput.
class JepsenFunction {
 public:
  JepsenFunction(std::string_view name, const ReadOptions& options);

  Shape shape() const { return shape_; }
  bool is_enqueue() const { return name_ == "enqueue" || name_ == "push"; }

  Payload invocation(const JepsenEvent& event) const;
  // That of an :ok, which as in Knossos replaces the invocation's.
  Payload completion(const JepsenEvent& event, const Payload& invoked, std::uint32_t line) const;

  // Sets the arguments of an operation that has not completed. False for a cas that is yet to say
  // what it swaps.
  bool begin(Operation& operation, const Payload& invoked) const;
  void complete(Operation& operation, const Payload& invoked, Payload completed) const;

  // Whether the event makes sense only if its value is [key value], and was not read so.
  bool implies_keys(const JepsenEvent& event, bool is_invocation) const;

 private:
  bool splits(const JepsenEvent& event) const;

  std::string name_;  // Folded.
  Shape shape_;
  bool independent_;
  bool literal_nil_;
};

// The text of a keyword. Throws BadInput, naming the field.
std::string_view keyword(const Value& value, const char* field);
std::string quoted(const Value& value);
inline bool is_list_of(const Value& value, std::size_t size) {
  return value.kind() == Value::Kind::kList && value.as_list().size() == size;
}

}  // namespace linsift::histories
