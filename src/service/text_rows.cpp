#include "service/text_rows.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "mavloom/base/encoding.hpp"
#include "mavloom/base/text.hpp"

namespace mavloom::service {
namespace {

constexpr std::size_t max_line_bytes = 4096;

// Users cannot tell these from plain text. Pasting from a web page brings the spaces, joining two
// files a byte-order mark, and a spreadsheet in a Nordic locale the minus sign.
std::string without_typography(std::string_view line) {
  static constexpr std::pair<std::string_view, std::string_view> plain[] = {
      {"\u00A0", " "}, {"\u202F", " "}, {"\u200B", ""}, {"\uFEFF", ""}, {"\u2212", "-"}};
  std::string text(line);
  for (const auto& [typographic, simple] : plain) {
    for (std::size_t at = 0; (at = text.find(typographic, at)) != std::string::npos;) {
      text.replace(at, typographic.size(), simple);
    }
  }
  return text;
}

void append_words(std::string_view text, std::vector<std::string>& words) {
  for (std::size_t start = 0;
       (start = text.find_first_not_of(" \t\"", start)) != std::string_view::npos;) {
    const std::size_t end = std::min(text.find_first_of(" \t\"", start), text.size());
    words.emplace_back(text.substr(start, end - start));
    start = end;
  }
}

// A spreadsheet's mark for a failed formula begins like a comment, but stands for a lost value.
std::optional<std::string_view> spreadsheet_error_at(std::string_view text) {
  for (const std::string_view mark : {"#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!"}) {
    if (text.starts_with(mark)) return mark;
  }
  return std::nullopt;
}

// This finds what separates cells besides blanks. Commas do not if all of them stand inside
// numbers.
char separator_of(std::string_view line) {
  if (line.find(';') != std::string_view::npos) return ';';
  if (line.find(',') == std::string_view::npos) return ',';
  std::vector<std::string> words;
  append_words(line, words);
  const auto is_one_cell = [](std::string word) {
    const std::size_t comma = word.find(',');
    if (comma == std::string::npos) return true;
    word[comma] = '.';
    return comma > 0 && comma + 1 < word.size() && base::parse_number(word);
  };
  return words.size() > 1 && std::ranges::all_of(words, is_one_cell) ? '\n' : ',';
}

std::vector<std::string> cells_of(std::string_view line, char separator) {
  std::vector<std::string> cells;
  bool is_quoted = false;
  for (std::size_t at = 0, start = 0; at <= line.size(); ++at) {
    if (at < line.size() && line[at] == '"') is_quoted = !is_quoted;
    if (at < line.size() && (is_quoted || line[at] != separator)) continue;
    const std::size_t before = cells.size();
    append_words(line.substr(start, at - start), cells);
    if (cells.size() == before) cells.emplace_back();
    start = at + 1;
  }
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

// This gives the position of a number's one point or comma, if it has one.
std::size_t decimal_mark_of(const std::string& cell) {
  const std::size_t mark = cell.find_first_of(".,");
  if (mark == std::string::npos) return mark;
  std::string pointed = cell;
  pointed[mark] = '.';
  return base::parse_number(pointed) ? mark : std::string::npos;
}

bool may_group_thousands(const std::string& cell, std::size_t mark) {
  const std::size_t first = cell.find_first_not_of("+-");
  return cell[first] != '0' && mark > first && mark - first <= 3 && cell.size() == mark + 4 &&
         cell.find_first_of("eE") == std::string::npos;
}

// "1,500" is one and a half or fifteen hundred, and only the rest of the file can tell which.
Result<> use_decimal_points(std::vector<TextRow>& rows, bool has_semicolons,
                            std::string_view name) {
  bool has_points = false;
  bool has_commas = false;
  for (const TextRow& row : rows) {
    for (const std::string& cell : row.cells) {
      const std::size_t mark = decimal_mark_of(cell);
      if (mark == std::string::npos || may_group_thousands(cell, mark)) continue;
      (cell[mark] == '.' ? has_points : has_commas) = true;
    }
  }
  const char decimal_mark = !has_points && (has_commas || has_semicolons) ? ',' : '.';
  for (TextRow& row : rows) {
    for (std::string& cell : row.cells) {
      const std::size_t mark = decimal_mark_of(cell);
      if (mark == std::string::npos) continue;
      if (cell[mark] != decimal_mark && may_group_thousands(cell, mark)) {
        return fail_at(name, row.line,
                       in_quotes(cell) +
                           " may be a fraction or thousands; write it without a "
                           "thousands separator, or add a 0 to the fraction");
      }
      cell[mark] = '.';
    }
  }
  return {};
}

template <class Real>
std::string shortest_text(Real value) {
  if (std::isnan(value)) return "NaN";
  const bool is_ordinary = value == 0 || (std::abs(value) > 1e-12 && std::abs(value) < 1e15);
  char digits[64];
  const auto format = is_ordinary ? std::chars_format::fixed : std::chars_format::scientific;
  return {digits, std::to_chars(digits, std::end(digits), value, format).ptr};
}

}  // namespace

Result<std::vector<TextRow>> read_rows(std::string_view bytes, std::string_view name,
                                       LineRewriter rewrite) {
  const std::string text = base::normalize_text(bytes);
  std::vector<TextRow> rows;
  bool has_semicolons = false;
  std::size_t number = 0;
  for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
    ++number;
    end = std::min(text.find('\n', start), text.size());
    std::string_view raw = std::string_view(text).substr(start, end - start);
    const std::size_t comment = std::min(raw.find('#'), raw.size());
    if (const auto mark = spreadsheet_error_at(raw.substr(comment)))
      return fail_at(name, number, in_quotes(*mark) + " is a spreadsheet's error, not a value");
    raw = raw.substr(0, comment);
    if (raw.empty()) continue;
    if (raw.size() > max_line_bytes) return fail_at(name, number, "the line is over 4,096 bytes");
    std::string line(base::trim(without_typography(raw)));
    if (line.starts_with("sep=")) continue;  // Excel's line that names the separator.
    if (rewrite != nullptr) rewrite(line);
    const char separator = separator_of(line);
    std::vector<std::string> cells = cells_of(line, separator);
    if (cells.empty()) continue;
    if (rows.size() == max_text_rows) return fail_at(name, number, "there are over 200,000 rows");
    has_semicolons = separator == ';';
    rows.push_back({number, std::move(cells)});
  }
  return use_decimal_points(rows, has_semicolons, name).map([&] { return std::move(rows); });
}

std::optional<double> parse_real(std::string_view text) {
  if (const auto number = base::parse_number(text)) return number;
  if (const auto whole = base::parse_integer(text)) return static_cast<double>(*whole);
  const std::string word = base::to_lower(text);
  if (word == "nan" || word == "-nan") return std::nan("");
  if (word == "inf" || word == "infinity") return HUGE_VAL;
  if (word == "-inf" || word == "-infinity") return -HUGE_VAL;
  return std::nullopt;
}

std::string real_text(float value) { return shortest_text(value); }
std::string real_text(double value) { return shortest_text(value); }

tl::unexpected<Error> fail_at(std::string_view name, std::size_t line, std::string_view cause) {
  return fail(ErrorCode::invalid_data, fmt::format("{}: line {}: {}", name, line, cause));
}

std::string in_quotes(std::string_view text) {
  constexpr std::size_t longest = 40;
  return fmt::format("'{}{}'", base::printable(text.substr(0, longest)),
                     text.size() > longest ? "..." : "");
}

}  // namespace mavloom::service
