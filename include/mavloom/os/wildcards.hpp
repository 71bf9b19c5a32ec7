#pragma once

#include <string>

namespace mavloom::os {

/// Whether all of `text` fits a shell's pattern with `*`, `?` and `[...]`, ignoring case.
bool matches_wildcards(const std::string& pattern, const std::string& text);

}  // namespace mavloom::os
