#pragma once

#include <string>

namespace mavloom::os {

/// As `renameat`, unless `to` is taken. Returns 0, or an `errno` value such as `EEXIST`.
int rename_without_replacing(int from_folder, const std::string& from, int to_folder,
                             const std::string& to);

}  // namespace mavloom::os
