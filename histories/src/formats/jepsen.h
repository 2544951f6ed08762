// Pairs Jepsen's invocations and completions into operations, with the meaning that Knossos gives
// them. The EDN, JSON and log-line readers all feed it.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "formats/builder.h"
#include "formats/jepsen_values.h"

namespace linsift::histories {

// Everything throws BadInput.
class JepsenPairer {
 public:
  explicit JepsenPairer(Builder& builder) : builder_(builder) {}

  void add(const JepsenEvent& event);
  // Drops what failed. What never completed stays pending.
  void finish();

 private:
  struct Process {
    std::int32_t thread = 0;
    bool crashed = false;
    std::optional<std::uint32_t> open;  // The operation that awaits its completion,
    Payload invoked;                    // and its invocation's value.
  };
  enum class Status : std::uint8_t { kKept, kDropped, kLacksArguments };

  void invoke(Process& process, const JepsenEvent& event);
  void complete(Process& process, const JepsenEvent& event, std::string_view type);
  void expand_drain(std::uint32_t index, bool ordered);
  void expand_crashed_drains();
  Operation& add_dequeue(const Operation& drain);
  std::vector<Operation>& operations() { return builder_.file().history.operations; }

  Builder& builder_;
  absl::flat_hash_map<Value, Process> processes_;
  std::vector<JepsenFunction> functions_;  // By name.
  std::vector<Status> statuses_;           // By operation.
  std::int64_t clock_ = 0;
  bool all_pairs_ = true;        // Whether each invocation's value is a list of two.
  std::uint32_t keys_line_ = 0;  // Of the first event that implies keys.
};

}  // namespace linsift::histories
