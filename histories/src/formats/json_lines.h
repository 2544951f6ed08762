// The records of linsift's own format: a header, and operations.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "formats/builder.h"
#include "formats/json.h"

namespace linsift::histories {

// Everything throws BadInput.
class JsonLinesRecords {
 public:
  explicit JsonLinesRecords(Builder& builder) : builder_(builder) {}

  void add(simdjson::dom::object record);
  // Adds and skips the records that come next, for as long as they are plain.
  void add_plain_records(Input& input);
  // Turns "id" and "after" into edges.
  void finish();

 private:
  void add_header(simdjson::dom::object record);
  void check_pending(const Operation& operation, const std::string& unknown_keys);
  void add_rare_field(std::string_view key, simdjson::dom::element value, Operation& operation);

  Builder& builder_;
  bool has_header_ = false;
  std::array<bool, 2> warned_ = {};  // Of a pending operation without a result, and with one.
  std::vector<Value> args_;
  absl::flat_hash_map<Value, std::uint32_t> ids_;
  std::vector<std::pair<Value, std::uint32_t>> afters_;
};

}  // namespace linsift::histories
