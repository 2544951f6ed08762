// Specification: what an AnyModel holds. It names a model's operations and makes its machines. It
// is immutable, so threads may share it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "linsift/value.h"
#include "models/machine.h"

namespace linsift::checker {

enum class Family : std::uint8_t {
  kCustom,
  kQueue,
  kStack,
  kDeque,
  kWorkStealingDeque,
  kSmallestFirst,
  kLargestFirst,
  kBag,
  kPerProducerQueue,
  kKQueue,
  kSet,
  kGrowOnlySet,
  kMap,
  kRegister,
  kCounter,
  kMutex,
  kSemaphore,
  kRwLock,
  kChannel,
  kKv,
  kMultiRegister,
};

// Which model a specification is.
struct Identity {
  Family family = Family::kCustom;
  std::size_t bound = 0;  // A capacity, or a k. 0 for none.
};

class Specification {
 public:
  explicit Specification(std::vector<Signature> signatures, Identity identity = {}, Value init = {})
      : signatures_(std::move(signatures)), identity_(identity), init_(std::move(init)) {}
  virtual ~Specification() = default;

  // The specification must outlive it.
  virtual std::unique_ptr<Machine> machine() const = 0;

  // If the first argument is a key and keys are independent: the model of one key. It has the same
  // operations in the same order, without that argument. Any that come after those, such as a
  // set's size, concern all keys.
  virtual const Specification* per_key() const { return nullptr; }
  // The first state of `key` under per_key().
  virtual Value init_of(const Value& /*key*/) const { return {}; }

  // Refuses arguments of a kind that the operation cannot take.
  virtual absl::Status admit(std::size_t /*code*/, std::span<const Value> /*args*/) const {
    return absl::OkStatus();
  }

  // The index in signatures() of a name or an alias. The error lists the choices.
  absl::StatusOr<std::size_t> find(std::string_view name, std::size_t arity) const;

  std::span<const Signature> signatures() const { return signatures_; }
  Identity identity() const { return identity_; }
  // The first state, as --init gives it. Null for the model's default.
  const Value& init() const { return init_; }

 private:
  std::vector<Signature> signatures_;
  Identity identity_;
  Value init_;
};

}  // namespace linsift::checker
