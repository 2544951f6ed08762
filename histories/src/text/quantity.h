// Durations and sizes as people type them in flags, and counts as they read them.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace linsift::histories {

// `10s`, `500ms`, `1.5m`, `1h30m`, or a bare number of seconds. Above zero, and capped at a century
// so that it can be added to a clock's reading.
absl::StatusOr<std::chrono::nanoseconds> parse_duration(std::string_view text);

// `4G`, `512MB`, `1.5GiB`, `64k`, or a bare number of bytes. Units are powers of 1024. Above zero.
absl::StatusOr<std::uint64_t> parse_size(std::string_view text);

// 1,234,567, and "1 execution" or "2 executions".
std::string grouped(std::uint64_t number);
std::string counted(std::uint64_t number, std::string_view noun);

}  // namespace linsift::histories
