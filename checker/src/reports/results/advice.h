// Advice on memory orders: those that cure a failure, or the weakest that pass.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "execution/schedule.h"

namespace linsift::checker {

struct OrderAdvice {
  enum class Outcome : std::uint8_t {
    kConfirmed,    // `detail` says what passed with the changes.
    kUnconfirmed,  // There are changes, but `detail` says why they may not do.
    kAlgorithm,    // It fails with every order seq_cst. `detail` is the failure, if it is another.
    kBeyondReach,  // Likewise, but through atomics that the user cannot change.
    kUndecided,    // `detail` says why.
  };

  Outcome outcome = Outcome::kUndecided;
  std::string detail = {};  // A phrase, raw.
  std::vector<scheduler::Mutation> changes = {};
  std::optional<scheduler::AddedFence> fence = {};

  std::string patch = {};                         // Its path, if one was saved,
  std::string patch_root = {};                    // the directory in which it applies,
  std::vector<scheduler::Mutation> by_hand = {};  // and the changes that it lacks.
  std::string save_error = {};
};

}  // namespace linsift::checker
