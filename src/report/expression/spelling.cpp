#include "report/expression/spelling.hpp"

#include <algorithm>

#include "mavloom/base/text.hpp"

namespace mavloom::reports {
namespace {

bool is_plain_word(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, is_name_character);
}

// A word, with perhaps one index: "q" or "q[0]".
bool is_plain_element(std::string_view text) {
  const std::size_t bracket = text.find('[');
  if (bracket == std::string_view::npos || !text.ends_with(']')) return is_plain_word(text);
  const std::string_view index = text.substr(bracket + 1, text.size() - bracket - 2);
  return is_plain_word(text.substr(0, bracket)) && is_plain_word(index);
}

std::string in_double_quotes(std::string_view name) {
  std::string escaped;
  for (const char character : name) {
    if (character == '"' || character == '\\') escaped += '\\';
    escaped += character;
  }
  return '"' + base::printable(escaped) + '"';
}

}  // namespace

std::string spell_type(std::string_view name) {
  const bool is_plain = is_plain_word(name) && !is_decimal_digit(name.front());
  return is_plain ? std::string(name) : in_double_quotes(name);
}

std::string spell_instance(std::string_view name) {
  return is_plain_word(name) ? std::string(name) : in_double_quotes(name);
}

std::string spell_field(std::string_view name) {
  const bool is_plain = std::ranges::all_of(base::split(name, '.'), is_plain_element);
  return is_plain ? std::string(name) : in_double_quotes(name);
}

}  // namespace mavloom::reports
