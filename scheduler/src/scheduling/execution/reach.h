// What executions reached in the code under test: to steer a search by, and to show to the user.
//
// Addresses and features are comparable between forks of one process, and nowhere else. So nothing
// that must repeat may depend on their order.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace linsift::scheduler {

// The hash of something that an execution did: it took an edge between two blocks, alone or during
// another operation; or one site followed another thread's write at some other site.
using Feature = std::uint64_t;

// Whether it only says that such a pair of sites came up so many times in one execution.
constexpr bool is_count(Feature feature) { return (feature & 1) != 0; }

// An edge that an operation took, or a site that it reached, and whether its address there fell.
struct OperationFeature {
  std::uint32_t operation = 0;
  std::uint32_t times = 0;
  Feature feature = 0;
};

struct BlockHits {
  std::uintptr_t block = 0;  // An address in it.
  std::uint64_t times = 0;
  std::uint64_t overlapped = 0;  // Of those, how many while another operation was in progress.
};

// Of one compare-exchange. Spurious failures are left out.
struct ExchangeHits {
  std::array<std::uintptr_t, 8> stack{};  // Innermost first, then zeros.
  std::uint64_t succeeded = 0;
  std::uint64_t failed = 0;
};

// A block or a compare-exchange may be listed more than once.
struct Hits {
  std::vector<BlockHits> blocks;
  std::vector<ExchangeHits> exchanges;
};

// One line of the user's source that has code.
struct CoveredLine {
  std::string file;
  int line = 0;
  // It is in a function that ran, or that such a function calls by name. Others only share a file.
  bool reachable = false;
  std::uint64_t times = 0;
  std::uint64_t overlapped = 0;
  std::uint64_t succeeded = 0;  // These two of its compare-exchanges.
  std::uint64_t failed = 0;
};

}  // namespace linsift::scheduler
