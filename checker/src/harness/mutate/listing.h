// Lists mutants, for people and as JSON.
#pragma once

#include <string>
#include <vector>

#include "mutate/mutant.h"

namespace linsift::checker {

// What the runs could see, which bounds what a survivor means.
struct Sight {
  bool weak_memory = true;
  bool races = true;
};

// Whole lines, safe to print: a row for each mutant, the totals, and how to read a survivor.
std::string mutants_text(const std::vector<Mutant>& mutants, Sight sight);

// An array, on one line.
std::string mutants_json(const std::vector<Mutant>& mutants);

}  // namespace linsift::checker
