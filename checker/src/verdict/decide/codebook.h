// Codebook: finds which of a model's operations each operation of a history is.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "linsift/history.h"
#include "search/part.h"

namespace linsift::checker {

class Codebook {
 public:
  // The specification must outlive it.
  explicit Codebook(const Specification& specification) : specification_(specification) {}

  // An error cites the operation's line. Threads that overlap themselves, and cycles, are left for
  // the search to come upon.
  absl::Status read(const History& history);

  // All of the history last read.
  Part part(const History& history) const {
    return {specification_, specification_.init(), history, codes_,
            std::span(members_).first(codes_.size())};
  }

 private:
  // What a name last meant.
  struct Meaning {
    std::size_t arity = SIZE_MAX;
    std::uint16_t code = 0;
  };

  const Specification& specification_;
  std::vector<std::string> names_;
  std::vector<Meaning> meanings_;
  std::vector<std::uint16_t> codes_;
  std::vector<std::uint32_t> members_;  // 0, 1, 2...
};

// What is wrong with a history, whatever the model. OK if nothing is.
absl::Status flaw_of(const History& history);

}  // namespace linsift::checker
