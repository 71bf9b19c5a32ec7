#pragma once

#include <string>
#include <string_view>

// How an expression spells the names of a log, which may be any bytes.

namespace mavloom::reports {

constexpr bool is_decimal_digit(char character) { return character >= '0' && character <= '9'; }

constexpr bool is_name_character(char character) {
  return is_decimal_digit(character) || character == '_' ||
         (character >= 'a' && character <= 'z') || (character >= 'A' && character <= 'Z');
}

/// Each gives the name as it is if an expression can read it so, and else in double quotes.
std::string spell_type(std::string_view name);
std::string spell_instance(std::string_view name);
std::string spell_field(std::string_view name);

}  // namespace mavloom::reports
