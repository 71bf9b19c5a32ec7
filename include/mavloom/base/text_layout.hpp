#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace mavloom::base {

/// A number, or "-" for an unavailable reading.
std::string reading_text(std::optional<double> reading, int decimals);

/// `text` in lines of at most `width` characters, broken at spaces where there are any. The first
/// begins with `label`, and the others with as many spaces.
std::vector<std::string> wrap(std::string_view label, std::string_view text, std::size_t width);

}  // namespace mavloom::base
