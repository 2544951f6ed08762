// StandardStreams: gives each execution of an unchanged program the same input, and keeps the
// output of only the one that is reported. It takes the streams of its process for good.
#pragma once

#include <sys/types.h>

#include <string>

namespace linsift::checker {

class StandardStreams {
 public:
  StandardStreams();
  StandardStreams(const StandardStreams&) = delete;
  StandardStreams& operator=(const StandardStreams&) = delete;
  ~StandardStreams();

  // For the executions from now on.
  void keep_output(bool keeps);
  // Before each execution.
  void rewind() const;
  // The end of it, if it was kept.
  std::string output() const;

 private:
  void send_output() const;

  int nowhere_;
  int kept_;
  bool keeps_ = false;
  off_t input_start_ = -1;  // If the input is a file.
};

}  // namespace linsift::checker
