// Source: a stream of bytes, from a file or from memory.
#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>

namespace linsift::histories {

// Fills the start of a buffer and says how much: 0 only at the end. Throws BadInput or OverBudget.
using Source = std::function<std::size_t(std::span<char>)>;

// A file, or standard input for "-", inflated if it is gzipped. It waits on a pipe or a terminal
// only until `deadline`. Throws BadInput.
Source open_file(const std::string& path,
                 std::optional<std::chrono::steady_clock::time_point> deadline);

}  // namespace linsift::histories
