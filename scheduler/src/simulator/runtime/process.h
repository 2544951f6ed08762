// The life of a whole process within one run, and its dealings with the outside.
#pragma once

#include <functional>
#include <span>
#include <string>

#include "execution/engine.h"

namespace linsift::scheduler {

void reset_process();
// These two are Engine's.
[[noreturn]] void run_whole_process(MainFunction main, std::span<char* const> words);
void set_outside_allowance(std::function<bool(const std::string&)> allows);

}  // namespace linsift::scheduler
