#include "mavloom/service/parameter/file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "base/content_error.hpp"
#include "mavloom/base/text.hpp"
#include "mavloom/wire/address_text.hpp"
#include "service/parameter/codec.hpp"
#include "service/text_rows.hpp"

namespace mavloom::service {
namespace {

struct ParameterRow {
  Parameter parameter;
  std::size_t line = 0;
  std::optional<wire::Address> source;
};

bool is_name_character(char c) {
  return (c >= 'A' && c <= 'Z') || (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || c == '_' ||
         c == '.' || c == '-';
}

bool is_qgroundcontrol_row(const std::vector<std::string>& cells) {
  if (cells.size() > 2 && base::parse_integer(cells[0]) && base::parse_integer(cells[1]))
    return true;
  // A first row with damaged ids must still count as a parameter, not be skipped as a title.
  return cells.size() == 5 && (parse_real(cells[0]) || parse_real(cells[1])) &&
         !parse_real(cells[2]) && parse_real(cells[3]) && parse_real(cells[4]);
}

Result<ParameterRow> read_parameter_row(const TextRow& row) {
  std::vector<std::string> cells = row.cells;
  ParameterRow result{.line = row.line};
  auto type = ParameterType::real64;
  if (is_qgroundcontrol_row(cells)) {
    if (cells.size() != 5)
      return fail(ErrorCode::invalid_data, "expected system, component, name, value and type");
    result.source = wire::parse_address(cells[0] + '/' + cells[1]);
    if (!result.source)
      return fail(ErrorCode::invalid_data, "a system or component id is from 0 to 255");
    const auto number = base::integer_between(cells[4], 1, 10);
    if (!number) return fail(number.error().code, "the type " + number.error().message);
    type = static_cast<ParameterType>(*number);
    cells = {cells[2], cells[3]};
  }
  const std::string& name = cells[0];
  if (name == "@include")
    return fail(ErrorCode::unsupported, "@include is not followed; load that file first");
  if (!std::ranges::all_of(name, is_name_character) || name.starts_with('-') ||
      base::parse_number(name)) {
    return fail(ErrorCode::invalid_data, in_quotes(name) + " is not a parameter's name");
  }
  if (const Result<> checked = check_parameter_name(name); !checked) return fail(checked.error());
  if (cells.size() < 2 || cells[1].empty())
    return fail(ErrorCode::invalid_data, name + " has no value");
  if (cells.size() > 2 && !cells[2].starts_with('@') && !cells[2].starts_with("//")) {
    return fail(
        ErrorCode::invalid_data,
        fmt::format("{} follows the value of {}; a fraction takes a point, and a comment a #",
                    in_quotes(cells[2]), name));
  }
  const Result<ParameterValue> value = ParameterValue(cells[1]).as(type);
  if (!value) return fail(value.error().within(name));
  result.parameter = {name, *value};
  return result;
}

// Above the first parameter, this tells a title or column names from a parameter with a mistake.
bool is_parameter_title(const TextRow& row) {
  const std::string& first = row.cells[0];
  if (is_qgroundcontrol_row(row.cells) || first.starts_with('@')) return false;
  const bool is_capitals = first == base::to_upper(first);
  if (read_parameter_row(row)) {
    const bool is_word =
        first.substr(1) == base::to_lower(first.substr(1)) && first != base::to_lower(first);
    return is_word && !is_capitals && first.find('_') == std::string::npos;
  }
  const bool has_number = row.cells.size() > 1 && parse_real(row.cells[1]);
  if (has_number && (row.cells.size() == 2 || first.find('_') != std::string::npos)) return false;
  if (!is_capitals || !std::ranges::all_of(first, is_name_character) || first.empty()) return true;
  if (row.cells.size() > 1 && row.cells.back().ends_with("VALUE")) return true;
  return first.find('_') == std::string::npos &&
         (row.cells.size() != 2 || base::parse_number(first));
}

// The autopilots' own names are in capitals, so a row with one of these is a spreadsheet's sum.
bool is_total(const TextRow& row) {
  const std::string& first = row.cells[0];
  return first == "Total" || first == "Totals" || first == "Sum";
}

Result<ParameterFile> gather(const std::vector<ParameterRow>& rows, std::string_view name,
                             std::optional<std::uint8_t> component, ParameterFile file) {
  std::set<std::optional<wire::Address>> sources;
  for (const ParameterRow& row : rows) sources.insert(row.source);
  std::optional<std::uint32_t> system;
  std::map<std::string, std::size_t> places;
  std::size_t of_others = 0;
  for (auto [parameter, line, source] : rows) {
    if (sources.size() > 1 && source) {
      if (system && system != source->system)
        return fail_at(name, line, "a second vehicle begins here");
      system = source->system;
      if (component && source->component != component) {
        ++of_others;
        continue;
      }
      if (!component && source->component != 1)
        parameter.name = fmt::format("{}/{}", source->component, parameter.name);
    }
    const auto [place, is_new] = places.emplace(parameter.name, file.parameters.size());
    if (is_new) file.parameters.push_back(parameter);
    Parameter& earlier = file.parameters[place->second];
    if (earlier == parameter) continue;
    file.notes.push_back(fmt::format("{}: line {}: {} is given again; {} replaces {}", name, line,
                                     parameter.name, parameter.value.to_text(),
                                     earlier.value.to_text()));
    earlier = parameter;
  }
  if (file.parameters.empty()) {
    return fail(ErrorCode::invalid_data,
                fmt::format("{} holds no parameters{}", name,
                            of_others > 0 ? fmt::format(" of component {}", *component) : ""));
  }
  if (of_others > 0) {
    file.notes.push_back(
        fmt::format("{}: {} parameters of other components are left out", name, of_others));
  }
  return file;
}

// A vehicle chooses its names and texts. They must stay one cell, and not become a formula.
std::string as_cell(std::string_view text) {
  std::string cell = text.find_first_of("=+-@") == 0 ? "'" : "";
  for (const char c : base::printable(text)) {
    const bool splits = c == ',' || c == ';' || c == '"' || c == '#';
    cell += splits ? fmt::format("\\x{:02x}", c) : std::string(1, c);
  }
  return cell;
}

std::string as_cell(const ParameterValue& value) {
  return value.type() == ParameterType::text ? as_cell(std::string_view(value.to_text()))
                                             : value.to_text();
}

bool is_same_setting(const ParameterValue& left, const ParameterValue& right) {
  if (left.type() == ParameterType::text || right.type() == ParameterType::text)
    return left == right;
  if (left.is_integer()) return right.as(left.type()).value_or("") == left;
  if (right.is_integer()) return is_same_setting(right, left);
  // Whole numbers without a type may be bit masks, in which every digit counts.
  const auto is_whole = [](const ParameterValue& value) {
    return value.type() == ParameterType::real64 && std::abs(value.number()) <= 0x1p32 &&
           value.number() == std::trunc(value.number());
  };
  if (is_whole(left) && is_whole(right)) return left == right;
  return left.as(ParameterType::real32).value_or(left) ==
         right.as(ParameterType::real32).value_or(right);
}

}  // namespace

Result<ParameterFile> parse_parameters(std::string_view bytes, std::string_view name,
                                       std::optional<std::uint8_t> component) {
  if (bytes.starts_with("\x1B\x67") || bytes.starts_with("\x1C\x67")) {
    auto packed =
        unpack_parameters({reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size()});
    if (!packed) return fail(packed.error().within(name));
    return ParameterFile{std::move(*packed)};
  }
  const auto rows = read_rows(bytes, name);
  if (!rows) return fail(rows.error());
  ParameterFile file;
  std::vector<ParameterRow> read;
  for (const TextRow& row : *rows) {
    if (read.empty() && file.notes.size() < max_title_rows && is_parameter_title(row)) {
      file.notes.push_back(fmt::format("{}: line {} is taken for a title", name, row.line));
      continue;
    }
    if (!read.empty() && &row == &rows->back() && is_total(row)) {
      file.notes.push_back(fmt::format("{}: line {} is taken for a total", name, row.line));
      continue;
    }
    auto parameter = read_parameter_row(row);
    if (!parameter)
      return fail(base::as_content_error(parameter.error())
                      .within(fmt::format("{}: line {}", name, row.line)));
    read.push_back(std::move(*parameter));
  }
  return gather(read, name, component, std::move(file));
}

std::string to_mission_planner_text(std::span<const Parameter> parameters) {
  std::string text;
  for (const auto& [name, value] : parameters) {
    text += as_cell(std::string_view(name)) + ',' + as_cell(value) + '\n';
  }
  return text;
}

std::string to_qgroundcontrol_text(std::span<const Parameter> parameters, wire::Address source) {
  std::string text = fmt::format(
      "# Onboard parameters for Vehicle {}\n#\n# Vehicle-Id Component-Id Name Value Type\n",
      source.system);
  for (const auto& [name, value] : parameters) {
    text += fmt::format("{}\t{}\t{}\t{}\t{}\n", source.system, source.component,
                        as_cell(std::string_view(name)), as_cell(value),
                        static_cast<unsigned>(value.type()));
  }
  return text;
}

std::vector<ParameterDifference> compare(std::span<const Parameter> left,
                                         std::span<const Parameter> right) {
  std::map<std::string, ParameterDifference> both;
  for (const Parameter& parameter : left) both[parameter.name].left = parameter.value;
  for (const Parameter& parameter : right) both[parameter.name].right = parameter.value;
  std::vector<ParameterDifference> differences;
  for (const auto& [name, pair] : both) {
    if (pair.left && pair.right && is_same_setting(*pair.left, *pair.right)) continue;
    differences.push_back({name, pair.left, pair.right});
  }
  return differences;
}

}  // namespace mavloom::service
