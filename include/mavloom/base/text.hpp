#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mavloom/base/result.hpp"

namespace mavloom::base {

std::string_view trim(std::string_view text);

/// Every piece between separators, empty ones included.
std::vector<std::string_view> split(std::string_view text, char separator);

std::string to_lower(std::string_view text);
std::string to_upper(std::string_view text);
bool equal_ignoring_case(std::string_view left, std::string_view right);

/// The whole text as a decimal or `0x` hexadecimal integer.
std::optional<std::int64_t> parse_integer(std::string_view text);

/// The whole text as a finite number, whatever the locale.
std::optional<double> parse_number(std::string_view text);

/// As above, with an error that says what was expected.
Result<std::int64_t> integer_between(std::string_view text, std::int64_t min, std::int64_t max);
Result<double> number_between(std::string_view text, double min, double max);

/// The length of the well-formed UTF-8 character at the start of `text`, or 0.
std::size_t utf8_length(std::string_view text);

/// Text that a terminal shows and does not obey: control characters, direction overrides and
/// invalid UTF-8 become `\xNN`.
std::string printable(std::string_view text);

/// The system's wording of an `errno` value.
std::string system_error_text(int code);

}  // namespace mavloom::base
