#include "report/location_filter.hpp"

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <vector>

#include "mavloom/base/text.hpp"

namespace mavloom::reports {
namespace {

// A number counts as a coordinate if it is in the same step as a known one or in the next step on
// either side. A step is some kilometres.
constexpr double known_step_degrees = 0.05;
constexpr double integer_coordinate_scale = 1e7;
// Fewer digits place a flight no better than to a kilometre, and are common in voltages and gains.
constexpr std::size_t min_known_decimals = 3;
constexpr std::size_t min_integer_coordinate_digits = 7;
// Of the numbers above 1, autopilots print only coordinates with so many decimals.
constexpr std::size_t min_coordinate_decimals = 4;
// The degree sign ends in this byte both in UTF-8 and in Latin-1.
constexpr char end_of_degree_sign = '\xB0';

bool is_ascii_digit(char c) { return c >= '0' && c <= '9'; }
bool is_ascii_capital(char c) { return c >= 'A' && c <= 'Z'; }
bool is_ascii_letter(char c) { return is_ascii_capital(c) || (c >= 'a' && c <= 'z'); }

// Splits a name such as "ref_lat" or "HomeLat" into its words, in lower case.
std::vector<std::string> words_of_name(std::string_view name) {
  std::vector<std::string> words(1);
  for (std::size_t i = 0; i < name.size(); ++i) {
    const bool is_letter = is_ascii_letter(name[i]);
    const bool begins_word = i > 0 && is_ascii_capital(name[i]) && !is_ascii_capital(name[i - 1]);
    if (!is_letter || begins_word) words.emplace_back();
    if (is_letter) words.back() += base::to_lower(name.substr(i, 1));
  }
  return words;
}

bool has_any_word(const std::vector<std::string>& words,
                  std::initializer_list<std::string_view> wanted) {
  return std::ranges::find_first_of(words, wanted) != words.end();
}

bool names_coordinate(const std::vector<std::string>& words) {
  return has_any_word(words, {"lat", "lon", "lng", "latitude", "longitude", "lla", "dms"});
}

// The earth's magnetic field and the height of the geoid each put a flight on one line of the map,
// and autopilots log them to many digits.
bool names_property_of_place(std::string_view field, const std::vector<std::string>& words) {
  return has_any_word(words, {"ecef", "declination", "inclination", "ellipsoid", "geoid"}) ||
         field == "Und" || field == "AEl" || field == "mag_strength_ref_gs";
}

// "/home/pilot/a.ulg", "C:\logs\a.bin" and "log/2024-05-01/a.ulg" are such paths. A unit such as
// "m/s/s" and a device are not.
bool is_path_with_folder(std::string_view word) {
  const std::size_t last = word.find_last_of("/\\");
  if (last == std::string_view::npos || last == word.find_first_of("/\\")) return false;
  if (word.starts_with("/dev/")) return false;
  const std::size_t dot = word.find('.', last);
  return word.find_first_of("/\\.~") == 0 || word.substr(1).starts_with(':') ||
         (dot < word.size() - 1 && is_ascii_letter(word[dot + 1]));
}

std::string without_folders(std::string_view text) {
  std::string out;
  while (!text.empty()) {
    std::string_view word = text.substr(0, text.find_first_of(" \t\r\n\"'(=,"));
    const std::string_view separator = text.substr(word.size(), 1);
    text.remove_prefix(word.size() + separator.size());
    if (is_path_with_folder(word)) {
      out += left_out_mark;
      word.remove_prefix(word.find_last_of("/\\"));
    }
    out.append(word).append(separator);
  }
  return out;
}

// Returns the length of the number at the start of `text`, with its sign, or 0 if there is none.
std::size_t length_of_number(std::string_view text) {
  const auto digits_end = [&](std::size_t at) {
    while (at < text.size() && is_ascii_digit(text[at])) ++at;
    return at;
  };
  const std::size_t first = text.starts_with('-') ? 1 : 0;
  const std::size_t whole = digits_end(first);
  if (whole == first) return 0;
  const bool has_fraction =
      text.substr(whole).starts_with('.') && digits_end(whole + 1) > whole + 1;
  return has_fraction ? digits_end(whole + 1) : whole;
}

}  // namespace

void LocationFilter::add_position(double latitude, double longitude) {
  if (latitude == 0 && longitude == 0) return;
  for (const double degrees : {std::abs(latitude), std::abs(longitude)}) {
    if (degrees <= 180) known_steps_.insert(static_cast<int>(degrees / known_step_degrees));
  }
}

bool LocationFilter::is_known_coordinate(double degrees) const {
  if (std::isnan(degrees) || std::abs(degrees) > 180) return false;
  const auto step = static_cast<int>(std::abs(degrees) / known_step_degrees);
  const auto nearest = known_steps_.lower_bound(step - 1);
  return nearest != known_steps_.end() && *nearest <= step + 1;
}

bool LocationFilter::is_location_field(std::string_view type, std::string_view field) {
  field = field.substr(0, field.find('['));
  if (type.starts_with("MISSION_ITEM") && (field == "x" || field == "y")) return true;
  // The arguments of a PX4 event are bytes that may mean anything.
  if (field == "arguments") return true;
  // Three of these states are the earth's magnetic field.
  if (type.starts_with("estimator_stat") && field == "states") return true;
  const std::vector<std::string> words = words_of_name(field);
  return names_coordinate(words) || names_property_of_place(field, words);
}

bool LocationFilter::is_location_field(const log::RecordType& type, const log::RecordField& field) {
  return field.divisor == integer_coordinate_scale || field.unit == "degE7" ||
         field.unit == "deglatitude" || field.unit == "deglongitude" ||
         is_location_field(type.base_name(), field.name);
}

bool LocationFilter::is_location_parameter(const analysis::SessionParameter& parameter) const {
  const auto tells = [&](double value) { return is_location_value(parameter.name, value); };
  return tells(parameter.value) || tells(parameter.default_value.value_or(0)) ||
         std::ranges::any_of(parameter.history,
                             [&](const auto& each) { return tells(each.value); });
}

bool LocationFilter::is_location_value(std::string_view name, double value) const {
  if (value == 0) return false;
  const std::vector<std::string> words = words_of_name(name);
  // The magnetic declination puts a flight on one line of the map.
  const bool is_named = names_coordinate(words) ||
                        has_any_word(words, {"orig", "origin", "opos", "loc", "dec", "decl"});
  if (is_named && !has_any_word(words, {"type", "offset", "off", "ofs", "a"})) return true;
  if (value == std::round(value)) {
    return std::abs(value) >= integer_coordinate_scale / 10 &&
           is_known_coordinate(value / integer_coordinate_scale);
  }
  // A value with at most two decimals is kept. It is hardly a coordinate, and leaving out a common
  // default would tell a reader that the flight was near that number.
  const double hundredths = value * 100;
  return std::abs(hundredths - std::round(hundredths)) > 0.01 && is_known_coordinate(value);
}

bool LocationFilter::is_coordinate(std::string_view number) const {
  const double value = std::abs(base::parse_number(number).value_or(0));
  const std::size_t point = number.find('.');
  if (point == std::string_view::npos) {
    return number.size() >= min_integer_coordinate_digits &&
           (known_steps_.empty() ? value <= 180 * integer_coordinate_scale
                                 : is_known_coordinate(value / integer_coordinate_scale));
  }
  const std::size_t decimals = number.size() - point - 1;
  return (decimals >= min_known_decimals && is_known_coordinate(value)) ||
         decimals >= min_coordinate_decimals + (value < 1 ? 2 : 0);
}

std::string LocationFilter::without_coordinates(std::string_view text) const {
  // Degrees and minutes look like any other numbers, so every number is left out once the text has
  // named a coordinate, or if it has a degree sign between numbers.
  bool speaks_of_position = std::ranges::adjacent_find(text, [](char one, char next) {
                              return one == end_of_degree_sign && is_ascii_digit(next);
                            }) != text.end();
  std::string out;
  while (!text.empty()) {
    if (const std::size_t length = length_of_number(text); length > 0) {
      const std::string_view number = text.substr(0, length);
      out += speaks_of_position || is_coordinate(number) ? left_out_mark : number;
      text.remove_prefix(length);
      continue;
    }
    const auto letters = std::ranges::find_if_not(text, is_ascii_letter) - text.begin();
    const std::string_view word = text.substr(0, std::max<std::size_t>(letters, 1));
    speaks_of_position = speaks_of_position || names_coordinate(words_of_name(word));
    out += word;
    text.remove_prefix(word.size());
  }
  return out;
}

std::string LocationFilter::filtered_text(std::string_view text) const {
  return without_coordinates(without_folders(text));
}

}  // namespace mavloom::reports
