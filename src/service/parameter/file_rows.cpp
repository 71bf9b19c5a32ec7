#include "service/parameter/file_rows.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/content_error.hpp"
#include "mavloom/base/text.hpp"
#include "mavloom/wire/address_text.hpp"
#include "service/other_format.hpp"
#include "service/parameter/codec.hpp"
#include "service/text_rows.hpp"

namespace mavloom::service {
namespace {

using Cells = std::vector<std::string>;
using RowKind = ParameterRow::Kind;

constexpr std::string_view include_word = "@include";
// This stands for a blank inside a name, while the line is split at the other blanks.
constexpr char joining_blank = '\x1f';

bool is_name_character(char c) {
  return (c >= 'A' && c <= 'Z') || (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || c == '_' ||
         c == '.' || c == '-';
}

// A spreadsheet puts a semicolon between all cells. One alone before a setting is meant to switch
// it off, and one after a setting and a blank begins a remark.
void erase_semicolon_comment(std::string& line) {
  const std::size_t at = line.find(';');
  if (at == std::string::npos || at != line.rfind(';')) return;
  const std::string_view before = base::trim(std::string_view(line).substr(0, at));
  const bool follows_setting =
      before.size() < at && before.find_first_of(", \t=") != std::string_view::npos;
  if (at == 0 || follows_setting) line.resize(at);
}

// mLRS has such a name: "CONFIG ID".
bool is_name_of_two_words(std::string_view name) {
  const auto is_allowed = [](char c) { return (c >= 'A' && c <= 'Z') || c == '_' || c == ' '; };
  return std::ranges::all_of(name, is_allowed) && std::ranges::count(name, ' ') == 1 &&
         base::trim(name) == name;
}

// Between commas or tabs, such a name is one cell if a number follows it.
void join_name_of_two_words(std::string& line) {
  const std::size_t blank = line.find(' ');
  const std::size_t end = line.find_first_of(",\t", blank);
  if (end == std::string::npos) return;
  const std::size_t start = line.rfind('\t', blank) + 1;
  const std::string_view text = line;
  const std::string_view rest = text.substr(end + 1);
  if (!is_name_of_two_words(text.substr(start, end - start)) ||
      !parse_real(base::trim(rest.substr(0, rest.find('\t'))))) {
    return;
  }
  line[blank] = joining_blank;
}

// ArduPilot also takes "NAME=VALUE", and ignores what follows a value.
void rewrite_parameter_line(std::string& line) {
  const std::size_t start = std::min(line.find_first_not_of('"'), line.size());
  if (std::string_view(line).substr(start).starts_with(include_word)) {
    line.insert(start + include_word.size(), " ");
    return;
  }
  line.resize(std::min(line.find("//"), line.size()));
  erase_semicolon_comment(line);
  join_name_of_two_words(line);
  const std::size_t equals = line.find('=');
  if (equals == std::string::npos) return;
  const std::string_view name = base::trim(std::string_view(line).substr(start, equals - start));
  if (!name.empty() && std::ranges::all_of(name, is_name_character)) line[equals] = ' ';
}

bool is_qgroundcontrol_row(const Cells& cells) {
  if (cells.size() > 2 && base::parse_integer(cells[0]) && base::parse_integer(cells[1]))
    return true;
  // A first row with damaged ids must still count as a parameter, not be skipped as a title.
  return cells.size() == 5 && (parse_real(cells[0]) || parse_real(cells[1])) &&
         !parse_real(cells[2]) && parse_real(cells[3]) && parse_real(cells[4]) &&
         cells[0].find('_') == std::string::npos;
}

ParameterRow skipped_row(RowKind kind, const std::string& name, std::string_view cause) {
  return {.kind = kind, .parameter = {name, {}}, .remark = fmt::format("is skipped: {}", cause)};
}

// A real64 stands in for an unknown type, but would round a whole number of 16 digits or more.
Result<ParameterValue> value_in_cell(const std::string& cell, ParameterType type) {
  constexpr std::size_t exact_digits = 15;
  const ParameterValue text(cell);
  if (type == ParameterType::real64 && cell.size() > exact_digits &&
      cell.find_first_not_of("-0123456789") == std::string::npos) {
    if (auto whole = text.as(cell[0] == '-' ? ParameterType::int64 : ParameterType::uint64))
      return whole;
  }
  return text.as(type);
}

Result<ParameterRow> read_name_and_value(const Cells& cells, ParameterType type) {
  const std::string& name = cells[0];
  if (name == hash_name)
    return skipped_row(RowKind::checksum, name, name + " is a checksum, not a setting");
  const bool is_spelt_as_name =
      std::ranges::all_of(name, is_name_character) || is_name_of_two_words(name);
  if (!is_spelt_as_name || name.starts_with('-') || base::parse_number(name)) {
    return skipped_row(RowKind::unusable, name, in_quotes(name) + " is not a parameter's name");
  }
  if (const Result<> checked = check_parameter_name(name); !checked)
    return skipped_row(RowKind::unusable, name, checked.error().message);
  if (cells.size() < 2) return skipped_row(RowKind::unusable, name, name + " has no value");
  const Result<ParameterValue> value = value_in_cell(cells[1], type);
  // The stations refuse a file for a name with a bad value, but pass over a row of several words.
  if (!value && cells.size() == 2 && !parse_real(cells[1])) return fail(value.error().within(name));
  if (!value) return skipped_row(RowKind::unusable, name, value.error().within(name).message);

  ParameterRow row{.parameter = {name, *value}};
  if (cells.size() == 2 || cells[2].starts_with('@')) return row;
  if (cells[2].find_first_of("0123456789") == 0 || parse_real(cells[2])) {
    return fail(
        ErrorCode::invalid_data,
        fmt::format("{} follows the value of {}; a fraction takes a point, and a comment a #",
                    in_quotes(cells[2]), name));
  }
  row.remark = fmt::format("has {} after the value of {}, which is taken for a comment",
                           in_quotes(cells[2]), name);
  return row;
}

// QGroundControl's first versions wrote no type. Among rows that have one, a short row is damaged.
Result<ParameterRow> read_qgroundcontrol_cells(const Cells& cells, bool has_types) {
  constexpr std::string_view columns = "expected system, component, name, value and type";
  const std::size_t count = has_types ? 5 : 4;
  if (cells.size() > count) return fail(ErrorCode::invalid_data, std::string(columns));
  if (cells.size() < count) return skipped_row(RowKind::unusable, cells[2], columns);
  if (!has_types) return read_name_and_value({cells[2], cells[3]}, ParameterType::real64);
  const auto type = base::integer_between(cells[4], 1, 10);
  if (!type) return skipped_row(RowKind::unusable, cells[2], "the type " + type.error().message);
  return read_name_and_value({cells[2], cells[3]}, static_cast<ParameterType>(*type));
}

Result<ParameterRow> read_parameter_row(const Cells& cells, bool has_types) {
  if (cells[0] == include_word) {
    if (cells.size() < 2) return fail(ErrorCode::invalid_data, "@include names no file");
    return ParameterRow{.kind = RowKind::include, .parameter = {cells[1], {}}};
  }
  // Skipping an unknown instruction could leave in force what it was meant to change.
  if (cells[0].starts_with('@'))
    return fail(ErrorCode::unsupported, in_quotes(cells[0]) + " is not known; only @include is");
  if (!is_qgroundcontrol_row(cells)) return read_name_and_value(cells, ParameterType::real64);

  const auto source = wire::parse_address(cells[0] + '/' + cells[1]);
  if (!source) return fail(ErrorCode::invalid_data, "a system or component id is from 0 to 255");
  Result<ParameterRow> row = read_qgroundcontrol_cells(cells, has_types);
  if (row) row->source = source;
  return row;
}

// Above the first parameter, this tells a title or column names from a parameter with a mistake.
bool is_parameter_title(const Cells& cells) {
  const std::string& first = cells[0];
  if (is_qgroundcontrol_row(cells) || first.starts_with('@')) return false;
  const bool is_capitals = first == base::to_upper(first);
  const auto row = read_name_and_value(cells, ParameterType::real64);
  if (row && row->remark.empty()) {
    const bool is_word =
        first.substr(1) == base::to_lower(first.substr(1)) && first != base::to_lower(first);
    return is_word && !is_capitals && first.find('_') == std::string::npos;
  }
  const bool has_number = cells.size() > 1 && parse_real(cells[1]);
  if (has_number && (cells.size() == 2 || first.find('_') != std::string::npos)) return false;
  if (!is_capitals || !std::ranges::all_of(first, is_name_character)) return true;
  if (cells.size() > 1 && cells.back().ends_with("VALUE")) return true;
  // A name such as FLTMODE1 has no underscore, and may still have a comment after its value.
  if (has_number && row && row->kind == RowKind::setting) return false;
  return first.find('_') == std::string::npos && (cells.size() != 2 || base::parse_number(first));
}

// The autopilots' own names are in capitals, so a row with one of these is a spreadsheet's sum.
bool is_total(const Cells& cells) {
  return cells[0] == "Total" || cells[0] == "Totals" || cells[0] == "Sum";
}

bool is_script(const std::vector<TextRow>& rows) {
  const auto commands = std::ranges::count_if(rows, [](const TextRow& row) {
    return row.cells.size() > 2 && row.cells[0] == "param" && row.cells[1].starts_with("set");
  });
  const auto settings = std::ranges::count_if(
      rows, [](const TextRow& row) { return row.cells.size() == 2 && parse_real(row.cells[1]); });
  return commands > settings;
}

}  // namespace

Result<std::vector<ParameterRow>> read_parameter_rows(std::string_view text,
                                                      std::string_view name) {
  auto rows = read_rows(text, name, rewrite_parameter_line);
  if (!rows) return fail(rows.error());
  // Mission Planner, MAVProxy and ArduPilot all take a run of separators for one.
  for (TextRow& row : *rows) {
    std::erase(row.cells, "");
    for (std::string& cell : row.cells) std::ranges::replace(cell, joining_blank, ' ');
  }
  if (is_script(*rows)) {
    return fail(other_format_error(name,
                                   {.name = "a script of 'param set' commands for PX4 or MAVProxy"},
                                   parameter_file_words));
  }
  const bool has_types = std::ranges::any_of(*rows, [](const TextRow& row) {
    return row.cells.size() > 4 && is_qgroundcontrol_row(row.cells);
  });
  std::vector<ParameterRow> read;
  std::size_t titles = 0;
  for (const TextRow& row : *rows) {
    const bool is_at_top = read.size() == titles;
    if (is_at_top && titles < max_title_rows && is_parameter_title(row.cells)) {
      read.push_back({.kind = RowKind::other, .remark = "is taken for a title"});
      ++titles;
    } else if (!is_at_top && &row == &rows->back() && is_total(row.cells)) {
      read.push_back({.kind = RowKind::other, .remark = "is taken for a total"});
    } else if (auto parameter = read_parameter_row(row.cells, has_types)) {
      read.push_back(std::move(*parameter));
    } else {
      return fail(base::as_content_error(parameter.error())
                      .within(fmt::format("{}: line {}", name, row.line)));
    }
    read.back().line = row.line;
  }
  return read;
}

}  // namespace mavloom::service
