// Progress: on standard error. A terminal gets one line that is redrawn, once a run has lasted a
// second. A log gets a new line after ten seconds, and then one every thirty.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

namespace linsift::checker {

class Progress {
 public:
  explicit Progress(std::string_view test);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();  // Wipes the line.

  // "queue: shrinking, 1200 of 5000 executions, 3 s". `total` is 0 if unknown. Call it at will: it
  // draws ten times a second at most.
  void show(std::string_view activity, std::uint64_t done, std::uint64_t total = 0);

 private:
  std::string test_;
  bool terminal_;
  bool drawn_ = false;
  std::chrono::steady_clock::time_point start_;
  std::chrono::steady_clock::time_point next_;
};

}  // namespace linsift::checker
