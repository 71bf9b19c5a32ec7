#include "report/expression/scanner.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <limits>
#include <utility>

#include "mavloom/base/text.hpp"
#include "mavloom/log/compact_table.hpp"
#include "report/expression/spelling.hpp"

namespace mavloom::reports {
namespace {

// Each is a list of characters that word processors and web pages put in, and their plain form.
constexpr std::pair<std::string_view, std::string_view> plain_forms[] = {
    {"\t\n\r\u00A0\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200A\u202F\u205F\u3000", " "},
    {"\u00AD\u200B\u200E\u200F\u2060\uFEFF", ""},
    {"\u2010\u2011\u2012\u2013\u2014\u2212\uFF0D", "-"},
    {"\u00B7\u00D7\u2217\u22C5\uFF0A", "*"},
    {"\u00F7\u2044\u2215\uFF0F", "/"},
    {"'\u2018\u2019\u201C\u201D\u201E", "\""},
    {"\uFF0B", "+"},
    {"\uFF08", "("},
    {"\uFF09", ")"},
    {"\uFF0C", ","},
    {"\u2264", "<="},
    {"\u2265", ">="},
    {"\u2260", "!="},
    {"\u00B2", "^2"},
    {"\u00B3", "^3"},
    {"\u03C0", "pi"}};

std::string_view first_character(std::string_view text) {
  return text.substr(0, std::max<std::size_t>(base::utf8_length(text), 1));
}

std::string_view plain_form(std::string_view character) {
  if (base::utf8_length(character) == 0) return character;
  for (const auto& [characters, plain] : plain_forms) {
    if (characters.find(character) != std::string_view::npos) return plain;
  }
  return character;
}

}  // namespace

Error expression_error(std::size_t position, std::string_view reason) {
  return {ErrorCode::invalid_argument, fmt::format("at character {}: {}", position, reason)};
}

ExpressionScanner::ExpressionScanner(std::string_view text) {
  std::string_view opening_quote;
  bool is_escaped = false;
  std::size_t position = 1;
  for (; !text.empty() && position <= max_expression_characters; ++position) {
    const std::string_view character = first_character(text);
    text.remove_prefix(character.size());
    std::string_view plain = plain_form(character);
    if (opening_quote.empty()) {
      if (plain == "\"") opening_quote = character;
    } else if (!is_escaped && (opening_quote == "\"" ? character : plain) == "\"") {
      opening_quote = {};
    } else {
      plain = character;
      is_escaped = !is_escaped && character == "\\";
    }
    plain_ += plain;
    positions_.resize(plain_.size(), position);
  }
  positions_.push_back(position);
  if (!text.empty()) {
    reject(position,
           fmt::format("an expression may have at most {} characters", max_expression_characters));
  }
}

void ExpressionScanner::reject(std::size_t position, std::string_view reason) {
  if (!error_) error_ = expression_error(position, reason);
  next_ = plain_.size();
}

void ExpressionScanner::reject_next(std::string_view wanted) {
  const std::size_t at = positions_[next_];
  if (next_ == plain_.size()) return reject(at, fmt::format("{} is missing at the end", wanted));
  const std::string found =
      is_name_character(peek())
          ? word()
          : std::string(first_character(std::string_view(plain_).substr(next_)));
  reject(at, fmt::format("expected {}, but found '{}'", wanted, base::printable(found)));
}

char ExpressionScanner::peek(std::size_t ahead) const {
  return next_ + ahead < plain_.size() ? plain_[next_ + ahead] : '\0';
}

void ExpressionScanner::skip_spaces() {
  while (peek() == ' ') ++next_;
}

std::size_t ExpressionScanner::position() {
  skip_spaces();
  return positions_[next_];
}

bool ExpressionScanner::is_at_end() {
  skip_spaces();
  return next_ == plain_.size();
}

bool ExpressionScanner::take(std::string_view symbol) {
  skip_spaces();
  if (plain_.compare(next_, symbol.size(), symbol) != 0) return false;
  next_ += symbol.size();
  return true;
}

bool ExpressionScanner::take_adjacent(char symbol) {
  if (peek() != symbol) return false;
  ++next_;
  return true;
}

bool ExpressionScanner::is_at_number() {
  skip_spaces();
  return is_decimal_digit(peek(peek() == '.' ? 1 : 0));
}

bool ExpressionScanner::is_at_name() {
  return !is_at_number() && (is_name_character(peek()) || peek() == '"');
}

double ExpressionScanner::number() {
  const std::size_t at = positions_[next_];
  std::string text = word();
  while (take_adjacent('.')) text += '.' + word();
  const bool is_hexadecimal = text.starts_with("0x");
  const bool awaits_exponent = !is_hexadecimal && (text.ends_with('e') || text.ends_with('E'));
  if (awaits_exponent && (peek() == '+' || peek() == '-')) {
    text += plain_[next_++];
    text += word();
  }
  if (is_hexadecimal) {
    if (const auto whole = base::parse_integer(text)) return static_cast<double>(*whole);
  } else if (const auto real = base::parse_number(text)) {
    return *real;
  }
  reject(at, fmt::format("'{}' is not a number", text));
  return 0;
}

std::string ExpressionScanner::word() {
  const std::size_t begin = next_;
  while (is_name_character(peek())) ++next_;
  return plain_.substr(begin, next_ - begin);
}

std::string ExpressionScanner::quoted_text() {
  constexpr std::size_t hex_escape_length = 3;
  const std::size_t at = positions_[next_++];
  std::string text;
  while (next_ < plain_.size()) {
    if (take_adjacent('"')) return text;
    if (!take_adjacent('\\') || peek() == '"' || peek() == '\\') {
      text += plain_[next_++];
      continue;
    }
    const std::string escape = plain_.substr(next_, hex_escape_length);
    const bool has_form = escape.size() == hex_escape_length && escape.front() == 'x';
    const auto byte = has_form ? base::parse_integer('0' + escape) : std::nullopt;
    if (!byte) {
      reject(positions_[next_ - 1], R"(a backslash must begin \", \\ or a byte such as \xff)");
      break;
    }
    text += static_cast<char>(*byte);
    next_ += hex_escape_length;
  }
  reject(at, "this quote is never closed");
  return text;
}

std::string ExpressionScanner::name_part() {
  if (peek() == '"') return quoted_text();
  if (!is_name_character(peek())) reject_next("a name");
  return word();
}

std::string ExpressionScanner::index_in_brackets() {
  skip_spaces();
  if (peek() != '"' && !is_name_character(peek())) reject_next("an index");
  std::string index = name_part();
  if (!take("]")) reject_next("']'");
  return index;
}

std::size_t ExpressionScanner::integer(std::string_view wanted, std::size_t min, std::size_t max) {
  if (!is_decimal_digit(peek())) reject_next(wanted);
  const std::size_t at = positions_[next_];
  const auto parsed =
      base::integer_between(word(), static_cast<std::int64_t>(min), static_cast<std::int64_t>(max));
  if (!parsed) reject(at, parsed.error().within(wanted).message);
  return parsed ? static_cast<std::size_t>(*parsed) : min;
}

WrittenName ExpressionScanner::name() {
  constexpr std::size_t max_id = std::numeric_limits<std::uint8_t>::max();
  WrittenName name{.type = name_part()};
  if (take_adjacent('[')) name.instance = index_in_brackets();
  if (take_adjacent('@')) {
    const auto system = static_cast<std::uint8_t>(integer("the sender's system", 0, max_id));
    if (!take_adjacent('/')) reject_next("'/' and the sender's component");
    name.sender = {system, static_cast<std::uint8_t>(integer("the sender's component", 0, max_id))};
  }
  if (take_adjacent('#')) name.type_ordinal = integer("which of that name", 1, log::max_tables);
  while (take_adjacent('.')) {
    name.field = (name.field ? *name.field + '.' : "") + name_part();
    while (take_adjacent('[')) *name.field += '[' + index_in_brackets() + ']';
  }
  if (name.field && take_adjacent('#'))
    name.field_ordinal = integer("which of that name", 1, log::max_tables);
  return name;
}

}  // namespace mavloom::reports
