#include "export/text/value_text.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <string>
#include <type_traits>
#include <variant>

#include "export/names.hpp"
#include "mavloom/base/json_writer.hpp"
#include "mavloom/base/text.hpp"
#include "mavloom/base/time.hpp"
#include "mavloom/log/elapsed_time.hpp"

namespace mavloom::exports {
namespace {

constexpr unsigned microsecond_digits = 6;

// Text is always quoted, because DuckDB decides from the first rows whether a file uses quotes.
// An apostrophe keeps a spreadsheet from running text that looks like a formula.
std::string quoted_for_csv(std::string_view text) {
  const std::string shown = base::printable(text);
  const std::size_t first = shown.find_first_not_of(' ');
  const bool is_formula = first != std::string::npos &&
                          std::string_view("=+-@").find(shown[first]) != std::string_view::npos;
  std::string out = is_formula ? "\"'" : "\"";
  for (const char c : shown) out.append(c == '"' ? 2 : 1, c);
  return out + '"';
}

std::string quoted_and_escaped(std::string_view text, ValueStyle style) {
  if (style == ValueStyle::csv) return quoted_for_csv(text);
  if (style == ValueStyle::text) return '"' + base::printable(text) + '"';
  std::string out;
  base::JsonWriter(out).value(text);
  return out;
}

void append_quoted(TextBuffer& buffer, std::string_view text, ValueStyle style) {
  // Most texts are names, such as a parameter's, which no style has to escape.
  if (!std::ranges::all_of(text, is_name_character))
    return buffer.append(quoted_and_escaped(text, style));
  for (const std::string_view part : {std::string_view("\""), text, std::string_view("\"")})
    buffer.append(part);
}

}  // namespace

void append_value(TextBuffer& buffer, const log::Value& value, ValueStyle style) {
  std::visit(
      [&]<class T>(T held) {
        if constexpr (std::is_same_v<T, std::string_view>) {
          append_quoted(buffer, held, style);
        } else {
          buffer.end_at(spell_value(buffer.room(number_room), held, style));
        }
      },
      value.content());
}

char* spell_not_finite(char* at, double number, ValueStyle style) {
  const std::string_view quote = style == ValueStyle::json ? "\"" : "";
  // DuckDB takes "inf" for a date, and a spreadsheet "-inf" for a formula.
  const std::string_view infinity = style == ValueStyle::csv ? "1e999" : "inf";
  at = spell_text(at, quote);
  if (number < 0) *at++ = '-';
  at = spell_text(at, std::isnan(number) ? "nan" : infinity);
  return spell_text(at, quote);
}

char* spell_utc(char* at, std::int64_t unix_us) {
  using namespace std::chrono;
  const WallTime time{microseconds(unix_us)};
  const auto midnight = floor<days>(time);
  const year_month_day date(midnight);
  const hh_mm_ss clock(time - midnight);
  const auto part = [&](char separator, std::int64_t number, unsigned width) {
    *at = separator;
    at = spell_padded(at + 1, static_cast<std::uint64_t>(number), width);
  };
  // A year takes at least four characters, of which a sign is one.
  const int year = static_cast<int>(date.year());
  if (year <= -1'000 || year >= 10'000) {
    at = spell(at, year);
  } else if (year < 0) {
    part('-', -year, 3);
  } else {
    at = spell_padded(at, year, 4);
  }
  part('-', static_cast<unsigned>(date.month()), 2);
  part('-', static_cast<unsigned>(date.day()), 2);
  part('T', clock.hours().count(), 2);
  part(':', clock.minutes().count(), 2);
  part(':', clock.seconds().count(), 2);
  part('.', clock.subseconds().count(), microsecond_digits);
  return spell_text(at, "Z");
}

char* spell_log_time(char* at, std::optional<std::int64_t> time_us) {
  constexpr std::int64_t us_per_second = 1'000'000;
  if (!time_us || *time_us < 0) return spell_text(at, "-");
  if (log::is_unix_time(*time_us)) return spell_utc(at, *time_us);
  at = spell_text(spell(at, *time_us / us_per_second), ".");
  return spell_padded(at, *time_us % us_per_second, microsecond_digits);
}

}  // namespace mavloom::exports
