#include "mavloom/export/contents.hpp"

#include <fmt/core.h>

#include <cmath>
#include <string_view>
#include <variant>

#include "export/names.hpp"
#include "mavloom/base/json_writer.hpp"
#include "mavloom/base/text.hpp"
#include "mavloom/export/values.hpp"
#include "mavloom/log/severity.hpp"
#include "mavloom/wire/address_text.hpp"

namespace mavloom::exports {
namespace {

// A double holds every whole number below this exactly.
constexpr double max_whole_parameter = 1e15;

// A parameter that was logged as a float is shown as that float, not with the digits of its double.
log::Value as_logged(double value) {
  if (value == std::trunc(value) && std::abs(value) < max_whole_parameter)
    return static_cast<std::int64_t>(value);
  return static_cast<float>(value) == value ? log::Value(static_cast<float>(value))
                                            : log::Value(value);
}

std::string parameter_value_text(double value) { return number_text(as_logged(value)); }

std::string offset_and_time(const log::RecordPlace& place) {
  return fmt::format("{:>9} {} ", place.range.offset, log_time_text(place.time_us));
}

}  // namespace

std::string to_json(const log::TextOrEvent& text) {
  std::string out;
  base::JsonWriter json(out);
  write_place_json(json.begin_object(), text.place);
  json.member("severity", log::severity_name(text.severity)).member("tag", text.tag);
  json.member("text", text.text).member("event_id", text.event_id).end_object();
  return out;
}

std::string to_text(const log::TextOrEvent& text) {
  std::string out = offset_and_time(text.place);
  if (text.place.source) out += wire::to_text(*text.place.source) + ' ';
  if (const auto severity = log::severity_name(text.severity))
    out += fmt::format("{}: ", *severity);
  return out + base::printable(base::trim(text.text)) + '\n';
}

std::string to_json(const log::Information& item) {
  std::string out;
  base::JsonWriter json(out);
  write_place_json(json.begin_object(), item.place);
  json.member("key", item.key).member("value", item.value).end_object();
  return out;
}

std::string to_text(const log::Information& item) {
  std::string out;
  for (const std::string_view line : base::split(base::trim(item.value), '\n'))
    out += fmt::format("{}: {}\n", base::printable(item.key), base::printable(line));
  return out;
}

std::string to_json(const log::LoggedParameter& parameter) {
  std::string out;
  base::JsonWriter json(out);
  const auto write_value = [&](std::string_view key, std::optional<double> value) {
    json.key(key);
    if (!value) json.null();
    if (value) std::visit([&](auto held) { json.value(held); }, as_logged(*value).content());
  };
  json.begin_object().member("name", parameter.name);
  write_value("value", parameter.value);
  write_value("previous", parameter.previous);
  write_value("default", parameter.default_value);
  write_place_json(json, parameter.place);
  json.end_object();
  return out;
}

std::string to_text(const log::LoggedParameter& parameter) {
  return fmt::format("{}{} {}{}\n", offset_and_time(parameter.place),
                     base::printable(parameter.name),
                     parameter.previous ? parameter_value_text(*parameter.previous) + " -> " : "",
                     parameter_value_text(parameter.value));
}

Result<std::string> to_parameter_line(const log::LoggedParameter& parameter) {
  const std::string name = base::printable(parameter.name);
  if (!begins_as_name(name) || name.find_first_of(",#\\\" ") != std::string::npos) {
    return fail(ErrorCode::invalid_data,
                fmt::format("'{}', at offset {}: it is no parameter's name", name,
                            parameter.place.range.offset));
  }
  return fmt::format("{},{}\n", name, parameter_value_text(parameter.value));
}

}  // namespace mavloom::exports
