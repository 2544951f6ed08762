// A digest of a value that, unlike Value::hash(), tells null, false and 0 apart.
#pragma once

#include <cstdint>

#include "execution/thread_observer.h"
#include "linsift/value.h"

namespace linsift::checker {

inline std::uint64_t with_value(std::uint64_t digest, const Value& value) {
  digest =
      scheduler::mix_in(scheduler::mix_in(digest, static_cast<int>(value.kind())), value.hash());
  if (value.kind() != Value::Kind::kList) return digest;
  for (const Value& item : value.as_list()) digest = with_value(digest, item);
  return scheduler::mix_in(digest, value.as_list().size());
}

}  // namespace linsift::checker
