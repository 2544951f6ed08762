// Shares the files among threads.
#include "cli/check_command.h"

#include <algorithm>
#include <atomic>
#include <iostream>
#include <mutex>
#include <system_error>
#include <thread>

#include "cli/check_file.h"
#include "text/escape.h"

namespace linsift::checker {

Exit run(const CheckCommand& command) {
  const std::size_t count = command.files.size();
  const int workers = static_cast<int>(std::min<std::size_t>(command.jobs, count));
  std::vector<std::optional<FileReport>> reports(count);
  std::atomic<std::size_t> next = 0;
  std::mutex printing;
  std::size_t printed = 0;
  Exit worst = Exit::kPassed;

  const auto work = [&] {
    for (std::size_t i = next++; i < count; i = next++) {
      FileReport report = check_file(command, command.files[i], command.jobs / workers);
      const std::lock_guard lock(printing);
      reports[i] = std::move(report);
      for (; printed < count && reports[printed]; ++printed) {
        std::cerr << histories::without_workflow_commands(reports[printed]->err);
        std::cout << histories::without_workflow_commands(reports[printed]->out) << std::flush;
        worst = std::max(worst, reports[printed]->exit);
      }
    }
  };
  std::vector<std::jthread> threads;
  try {
    for (int i = 1; i < workers; ++i) threads.emplace_back(work);
  } catch (const std::system_error& error) {
    const std::lock_guard lock(printing);
    std::cerr << "linsift: warning: running fewer jobs: " << error.what() << '\n';
  }
  work();
  threads.clear();
  if (std::cout) return worst;
  std::cerr << "linsift: cannot write to standard output\n";
  return Exit::kBadInput;
}

}  // namespace linsift::checker
