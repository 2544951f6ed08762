// Finds a weaker contract that would accept a history which a built-in model rejects.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "decide/checker.h"
#include "linsift/any_model.h"
#include "linsift/history.h"

namespace linsift::checker {

struct Hint {
  // With no full stop: "a per-producer queue, which keeps no order between producers, would accept
  // this history".
  std::string sentence;
  // The C++ that declares it, a line each: `test.model(linsift::models::per_producer_queue());`,
  // `test.op("pop", ...).may_fail();`.
  std::vector<std::string> declarations;
  // The same for a file: the name for --model (empty if it stays), and the names of the operations
  // that need may_fail.
  std::string model;
  std::vector<std::string> may_fail;
};

// The strongest contract that accepts all the histories. Nothing if there is none, or none is found
// within the budgets.
std::optional<Hint> weaker_contract(const AnyModel& model, std::span<const History> histories,
                                    const Settings& settings = {});
inline std::optional<Hint> weaker_contract(const AnyModel& model, const History& history,
                                           const Settings& settings = {}) {
  return weaker_contract(model, std::span(&history, 1), settings);
}

std::string may_fail_declaration(const std::string& operation);

}  // namespace linsift::checker
