// Makes users' text stay text in XML and HTML.
#pragma once

#include <string>
#include <string_view>

namespace linsift::checker {

// Newlines stay; other control characters and invalid UTF-8 are spelled out, as for a terminal.
std::string markup_text(std::string_view text);

}  // namespace linsift::checker
