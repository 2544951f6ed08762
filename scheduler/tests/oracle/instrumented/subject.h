// A program's instructions as ordinary C++, compiled as a user's test would be.
#pragma once

#include <array>

#include "oracle/program.h"

namespace linsift::oracle {

class Subject;

Subject* make_subject(Style style);
int perform(Subject& subject, Instruction instruction);
std::array<int, 4> memory_of(const Subject& subject);

}  // namespace linsift::oracle
