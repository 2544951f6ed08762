// Tells a failure: as text for the terminal, and as a page.
#pragma once

#include <cstdio>
#include <optional>
#include <string>

#include "execution/trace.h"

namespace linsift::checker {

struct Failure;

// Whether `stream` is a terminal that wants colour: NO_COLOR is unset or empty, and TERM not dumb.
bool wants_color(std::FILE* stream);

// What failed, in one sentence with no full stop. Safe to print.
std::string headline(const Failure& failure);

// The whole report, from the headline to the line to paste. It is the same bytes on every run.
std::string report_text(const Failure& failure, bool color);

// One self-contained HTML file.
std::string report_page(const Failure& failure);

// The line of the user's source that is most to blame, for an annotation.
std::optional<scheduler::SourceLine> faulty_line(const Failure& failure);

}  // namespace linsift::checker
