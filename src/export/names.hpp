#pragma once

#include <string_view>

namespace mavloom::exports {

/// An ASCII letter, a digit or an underscore, whatever the locale.
inline bool is_name_character(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
}

/// A spreadsheet takes no text that begins so for a formula.
inline bool begins_as_name(std::string_view text) {
  return !text.empty() && is_name_character(text.front());
}

}  // namespace mavloom::exports
