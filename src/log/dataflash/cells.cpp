#include "log/dataflash/cells.hpp"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <string>

namespace mavloom::log {
namespace {

// An empty result still points into `text`, as positions are taken from it.
std::string_view without_blanks(std::string_view text) {
  const auto is_blank = [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; };
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  return text;
}

std::size_t count_spaced_commas(std::string_view text) {
  std::size_t count = 0;
  for (std::size_t at = 0; (at = text.find(", ", at)) != std::string_view::npos; ++at) ++count;
  return count;
}

template <class Number>
std::optional<Number> parse_whole(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

std::optional<double> parse_with_point(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  double number = 0;
  const auto [end, error] = fast_float::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  // Digits that are too large for a double are damage, unlike the word "inf".
  if (std::isinf(number) && text.find_first_of("iI") == std::string_view::npos) return std::nullopt;
  return number;
}

std::optional<double> parse_real(std::string_view text) {
  if (const auto real = parse_with_point(text)) return real;
  if (std::ranges::count(text, ',') != 1) return std::nullopt;
  std::string with_point(text);
  std::ranges::replace(with_point, ',', '.');
  return parse_with_point(with_point);
}

// A double holds every whole number of this many digits.
constexpr std::size_t max_exact_digits = 15;
constexpr std::array<double, max_exact_digits + 1> powers_of_ten = {
    1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
constexpr std::uint64_t sign_bit = std::uint64_t{1} << 63U;

// Appends a run of digits to `number`, and returns how many there were.
std::size_t take_digits(const char*& at, std::uint64_t& number) {
  const char* const first = at;
  for (; *at >= '0' && *at <= '9'; ++at) number = number * 10 + static_cast<unsigned>(*at - '0');
  return static_cast<std::size_t>(at - first);
}

// Returns one element of "[1, 2, 3]" or "[1 2 3]".
std::string_view element_of(std::string_view list, std::size_t index) {
  constexpr std::string_view between = "[], ";
  while (true) {
    list.remove_prefix(std::min(list.find_first_not_of(between), list.size()));
    const std::size_t size = std::min(list.find_first_of(between), list.size());
    if (index-- == 0 || list.empty()) return list.substr(0, size);
    list.remove_prefix(size);
  }
}

}  // namespace

Cells::Cells(std::string_view payload) : payload_(payload), rest_(payload) {
  while (rest_.ends_with('\n') || rest_.ends_with('\r')) rest_.remove_suffix(1);
}

std::optional<std::string_view> Cells::next(const RecordType& type, std::size_t index) {
  if (rest_.empty()) return std::nullopt;
  const RecordField& field = type.fields[index];
  const char separator = rest_.front();
  std::size_t first = 1;
  while (first < rest_.size() && rest_[first] == ' ') ++first;

  // A separator inside a spreadsheet's quotes or an array's brackets does not end the value.
  const char opening = first < rest_.size() ? rest_[first] : '\0';
  const bool is_enclosed = opening == '"' || (opening == '[' && field.is_array);
  const std::size_t closing =
      is_enclosed ? rest_.find(opening == '"' ? '"' : ']', first + 1) : std::string_view::npos;
  const bool is_closed = closing != std::string_view::npos;
  std::size_t end = std::min(rest_.find(separator, is_closed ? closing : first), rest_.size());
  // Where a comma and a space part all values, a comma before a digit is a decimal one.
  const bool is_before_digit =
      end + 1 < rest_.size() && rest_[end + 1] >= '0' && rest_[end + 1] <= '9';
  if (is_before_digit && first > 1 && separator == ',' && !is_closed && is_real(field) &&
      count_spaced_commas(payload_) >= type.fields.size()) {
    end = std::min(rest_.find(separator, end + 1), rest_.size());
  }
  if (field.is_text() && index + 1 == type.fields.size()) {
    // Text keeps its own separators, but not the empty cells that a spreadsheet pads a row with.
    const std::size_t last = rest_.find_last_not_of(separator);
    const std::size_t unpadded = last == std::string_view::npos ? 1 : last + 1;
    end = rest_.size() - unpadded > 1 ? std::max(unpadded, end) : rest_.size();
  }
  std::string_view cell = without_blanks(rest_.substr(first, end - first));
  rest_.remove_prefix(end);
  if (cell.size() >= 2 && cell.front() == '"' && cell.find('"', 1) == cell.size() - 1) {
    cell = without_blanks(cell.substr(1, cell.size() - 2));
  }
  return cell;
}

bool Cells::has_more() const {
  return std::any_of(rest_.begin(), rest_.end(), [&](char c) { return c != rest_[0] && c != ' '; });
}

std::string_view find_cell(const RecordType& type, std::string_view payload,
                           const RecordField& field) {
  Cells cells(payload);
  for (std::size_t i = 0; i < field.offset; ++i) cells.next(type, i);
  return cells.next(type, field.offset).value_or(payload.substr(payload.size()));
}

void split_cells(const RecordType& type, std::string_view payload,
                 std::vector<std::string_view>& cells) {
  Cells walk(payload);
  cells.resize(type.fields.size());
  for (std::size_t i = 0; i < cells.size(); ++i) cells[i] = walk.next(type, i).value_or("");
}

Value parse_cell(const RecordField& field, std::string_view cell, std::size_t index) {
  if (field.is_text()) return cell;
  if (field.is_array) cell = element_of(cell, index);
  if (is_real(field)) {
    if (const auto real = parse_real(cell)) return *real;
    return cell;
  }
  if (const auto whole = parse_whole<std::int64_t>(cell)) return *whole;
  if (const auto large = parse_whole<std::uint64_t>(cell)) return *large;
  return cell;
}

bool parse_plain_numbers(const RecordType& type, std::string_view payload,
                         std::span<std::uint64_t> numbers) {
  // The line break ends every run of digits, so no loop below has to watch for the end.
  if (!payload.ends_with('\n') && !payload.ends_with('\r')) return false;
  const char* at = payload.data();
  auto out = numbers.begin();
  for (const RecordField& field : type.fields) {
    if (field.count != 1 || *at++ != ',') return false;
    if (*at == ' ') ++at;
    const char* const start = at;
    const bool is_negative = *at == '-';
    if (is_negative) ++at;
    std::uint64_t digits = 0;
    const std::size_t whole_count = take_digits(at, digits);
    if (whole_count == 0 || whole_count > max_exact_digits) return false;
    if (!is_real(field)) {
      *out++ = is_negative ? 0 - digits : digits;
      continue;
    }
    const std::size_t decimals = *at == '.' ? take_digits(++at, digits) : 0;
    double real = 0;
    if (whole_count + decimals <= max_exact_digits && *at != 'E' && *at != 'e') {
      // Both numbers are exact, so their quotient is the nearest double.
      real = static_cast<double>(static_cast<std::int64_t>(digits)) / powers_of_ten[decimals];
      *out++ = std::bit_cast<std::uint64_t>(real) | (is_negative ? sign_bit : 0);
      continue;
    }
    const auto [next, error] = fast_float::from_chars(start, payload.data() + payload.size(), real);
    if (error != std::errc() || !std::isfinite(real)) return false;
    at = next;
    *out++ = std::bit_cast<std::uint64_t>(real);
  }
  return *at == '\r' || *at == '\n';
}

std::optional<std::uint64_t> parse_plain_first_number(std::string_view payload) {
  if (!payload.starts_with(',') || !payload.ends_with('\n')) return std::nullopt;
  const char* at = payload.data() + (payload[1] == ' ' ? 2 : 1);
  std::uint64_t number = 0;
  const std::size_t count = take_digits(at, number);
  if (count == 0 || count > max_exact_digits || *at != ',') return std::nullopt;
  return number;
}

}  // namespace mavloom::log
