#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "export/text/reals.hpp"
#include "export/text/text_buffer.hpp"
#include "mavloom/log/value.hpp"

namespace mavloom::exports {

enum class ValueStyle : std::uint8_t { text, json, csv };

/// Text is quoted and escaped, so that no terminal, JSON parser or spreadsheet acts on it.
void append_value(TextBuffer& buffer, const log::Value& value, ValueStyle style);

char* spell_not_finite(char* at, double number, ValueStyle style);

/// This needs `number_room`.
template <class Number>
char* spell_value(char* at, Number number, ValueStyle style) {
  if (std::isfinite(number)) return spell(at, number);
  return spell_not_finite(at, static_cast<double>(number), style);
}

/// These are `utc_text` and `log_time_text`. They need `time_room`.
char* spell_utc(char* at, std::int64_t unix_us);
char* spell_log_time(char* at, std::optional<std::int64_t> time_us);
inline constexpr std::size_t time_room = 64;

}  // namespace mavloom::exports
