#include "mavloom/os/wildcards.hpp"

#include <fnmatch.h>

namespace mavloom::os {

bool matches_wildcards(const std::string& pattern, const std::string& text) {
  return ::fnmatch(pattern.c_str(), text.c_str(), FNM_CASEFOLD) == 0;
}

}  // namespace mavloom::os
