// What was found out about one file, and its three forms: text, JSON and a page.
#pragma once

#include <optional>
#include <string>

#include "decide/checker.h"
#include "explain/explain.h"
#include "explain/hint.h"
#include "linsift/history.h"
#include "page/page.h"

namespace linsift::checker {

struct Finding {
  std::string path;
  std::string model;
  History history;
  Decision decision;
  double check_seconds = 0;
  std::optional<Explanation> explanation;
  std::optional<Hint> hint;
  std::string error;  // "FILE:LINE: cause", if the file is bad input.
};

std::string as_text(const Finding& finding);
std::string as_json(const Finding& finding);  // One line.
Page as_page(const Finding& finding);

}  // namespace linsift::checker
