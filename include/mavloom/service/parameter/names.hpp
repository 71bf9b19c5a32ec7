#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace mavloom::service {

/// Up to three of `names` that a mistyped name may have meant, the likeliest first.
std::vector<std::string> similar_parameter_names(std::string_view mistyped,
                                                 std::span<const std::string> names);

/// An ending for a message, such as "; did you mean RTL_ALT?". It is empty if no name is similar.
std::string parameter_suggestion(std::string_view mistyped, std::span<const std::string> names);

}  // namespace mavloom::service
