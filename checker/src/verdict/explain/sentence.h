// Puts a fault into words.
#pragma once

#include <string>

#include "decide/slice.h"
#include "explain/explain.h"

namespace linsift::checker {

// `excerpt` is the explanation's, as its model sees it. The rest of `explanation` is filled in.
std::string sentence_for(const History& history, const Slice& excerpt,
                         const Explanation& explanation);

}  // namespace linsift::checker
