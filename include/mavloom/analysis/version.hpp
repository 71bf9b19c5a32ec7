#pragma once

#include <string_view>

namespace mavloom::analysis {

/// Sixteen hexadecimal digits that change whenever the code that decides a report does, so that
/// stored results can be told to be stale. They are a hash of the sources of the analysis and of
/// the layers that it reads logs with, and so are equal for any two builds of the same sources.
std::string_view analyser_version();

}  // namespace mavloom::analysis
