// Saves files under --out.
#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace linsift::checker {

// Writes `directory`/NAME-HASH`suffix` atomically, making the directory if need be, and gives that
// path. NAME is `test` with only letters, digits, - and _ left, and HASH is of `identity`, which
// the files of one failure share. A file that is there with other contents is left alone, and the
// new one gets a number as well.
absl::StatusOr<std::string> save_file(const std::string& directory, std::string_view test,
                                      std::string_view identity, std::string_view suffix,
                                      std::string_view contents);

}  // namespace linsift::checker
