#include "service/command/command_values.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <utility>

#include "mavloom/autopilot/command_effect.hpp"
#include "mavloom/base/text.hpp"
#include "mavloom/dialect/dialect.hpp"

namespace mavloom::service {
namespace {

// A parameter travels as a float, whose range ends a little above this.
constexpr double largest_command_value = 3e38;

constexpr int latitude_position = 5;
constexpr int height_position = 7;

// The values that were given, by their position less one.
using GivenValues = std::array<std::optional<double>, height_position>;

std::string label_as_name(std::string_view label) {
  std::string name;
  for (const char letter : base::to_lower(label)) {
    if (std::isalnum(static_cast<unsigned char>(letter)) != 0) {
      name += letter;
    } else if (!name.empty() && name.back() != '_') {
      name += '_';
    }
  }
  if (name.ends_with('_')) name.pop_back();
  return name;
}

const dialect::Enum* enum_of_parameter(const CommandParameter& parameter) {
  return dialect::Dialect::builtin().enumeration(parameter.enum_name);
}

std::string listed_value_names(const dialect::Enum& values) {
  std::string names;
  for (const dialect::EnumEntry& entry : values.entries)
    names += (names.empty() ? "" : ", ") + base::to_lower(entry.short_name);
  return names;
}

Result<double> read_command_value(std::string_view text, const dialect::Enum* names) {
  if (base::equal_ignoring_case(text, "nan")) return std::nan("");
  if (auto number = base::number_between(text, -largest_command_value, largest_command_value))
    return number;
  if (names == nullptr)
    return fail(ErrorCode::invalid_argument, fmt::format("'{}' is not a number", text));
  std::uint64_t value = 0;
  for (const std::string_view word :
       names->is_bitmask ? base::split(text, '|') : std::vector{text}) {
    const dialect::EnumEntry* entry = names->find(word);
    if (entry == nullptr) {
      return fail(ErrorCode::invalid_argument, fmt::format("'{}' is not a number, nor one of: {}",
                                                           word, listed_value_names(*names)));
    }
    value |= entry->value;
  }
  return static_cast<double>(static_cast<std::int64_t>(value));
}

Result<int> position_named(msg::MavCmd id, const std::vector<CommandParameter>& parameters,
                           std::string_view word) {
  const std::string name = label_as_name(word);
  for (int position = 1; position <= height_position; ++position) {
    if (name == fmt::format("param{}", position)) return position;
  }
  for (const bool is_whole : {true, false}) {
    const auto fits = [&](const std::string& each) {
      return is_whole ? each == name || (each == "altitude" && name == "height")
                      : !name.empty() && each.starts_with(name);
    };
    std::vector<const CommandParameter*> found;
    for (const CommandParameter& each : parameters) {
      if (std::ranges::any_of(each.names, fits)) found.push_back(&each);
    }
    if (found.size() == 1) return found[0]->index;
    if (found.empty()) continue;
    return fail(ErrorCode::invalid_argument,
                fmt::format("'{}' could be {} (param{}) or {} (param{})", word, found[0]->names[0],
                            found[0]->index, found[1]->names[0], found[1]->index));
  }
  std::string names;
  for (const CommandParameter& each : parameters) names += each.names[0] + ", ";
  return fail(ErrorCode::not_found,
              fmt::format("{} has no parameter '{}'; it takes {}{}param1 to param7",
                          command_name(id), word, names, names.empty() ? "" : "or "));
}

// `reposition 47.3 8.5 altitude=20` would otherwise fly at 47.3 m/s.
bool seems_a_misplaced_position(msg::MavCmd id, const GivenValues& values, std::size_t unnamed) {
  const auto has_fraction = [&](std::size_t index) {
    const double value = values.at(index).value_or(0);
    return std::isfinite(value) && value != std::trunc(value);
  };
  return autopilot::has_position(id) && unnamed >= 2 && !values[latitude_position - 1] &&
         has_fraction(0) && has_fraction(1);
}

Command command_with_named(msg::MavCmd id, GivenValues values) {
  if (id == msg::MavCmd::do_reposition) {
    // The speed stays as it is. Without the flag that lets it change mode, a vehicle refuses a
    // reposition in all modes but one.
    constexpr double usual_speed = -1;
    constexpr double may_change_mode = 1;
    values[0] = values[0].value_or(usual_speed);
    values[1] = values[1].value_or(may_change_mode);
  }
  std::vector<double> numbers;
  for (const std::optional<double>& value : values) numbers.push_back(value.value_or(std::nan("")));
  // A short list has a meaning of its own for a command with a position, as in `takeoff 10`.
  while (!autopilot::has_position(id) && !values.at(numbers.size() - 1)) numbers.pop_back();
  return Command::of(id, numbers);
}

}  // namespace

std::vector<CommandParameter> command_parameters(msg::MavCmd id) {
  const dialect::EnumEntry* entry =
      dialect::Dialect::builtin().enumeration("MAV_CMD")->find(static_cast<std::uint64_t>(id));
  if (entry == nullptr) return {};
  std::vector<CommandParameter> parameters;
  for (const dialect::CommandParameter& each : entry->parameters) {
    CommandParameter parameter{each.index, {}, each.units, each.enum_name};
    for (const std::string_view label : base::split(each.label, '/'))
      parameter.names.push_back(label_as_name(label));
    if (parameter.names.empty() || parameter.names[0].empty()) continue;
    // The definitions give a position no unit, as it is scaled in COMMAND_INT. We take degrees.
    if (autopilot::has_position(id) &&
        (parameter.names[0] == "latitude" || parameter.names[0] == "longitude")) {
      parameter.unit = "deg";
    }
    if (parameter.names[0] == "altitude" && parameter.unit.empty()) parameter.unit = "m";
    parameters.push_back(std::move(parameter));
  }
  return parameters;
}

std::string command_parameters_text(msg::MavCmd id) {
  // Longer enums, such as MAV_FRAME, are only named.
  constexpr std::size_t most_listed_values = 12;
  std::string text;
  for (const CommandParameter& each : command_parameters(id)) {
    std::string names;
    for (const std::string& name : each.names) names += (names.empty() ? "" : " or ") + name;
    std::string meaning(each.unit);
    if (const dialect::Enum* values = enum_of_parameter(each)) {
      meaning = values->entries.size() > most_listed_values ? fmt::format("a {}", values->name)
                                                            : listed_value_names(*values);
      if (values->is_bitmask) meaning.insert(0, "flags: ");
    }
    text +=
        fmt::format("  {}\n", base::trim(fmt::format("{}  {:<22} {}", each.index, names, meaning)));
  }
  return text;
}

Result<Command> read_command_values(msg::MavCmd id, const std::vector<std::string>& words) {
  const auto is_named = [](const std::string& word) { return word.find('=') != std::string::npos; };
  const auto unnamed =
      static_cast<std::size_t>(std::ranges::find_if(words, is_named) - words.begin());
  const bool has_names = unnamed < words.size();
  GivenValues values;
  if (words.size() > values.size())
    return fail(ErrorCode::invalid_argument, "a command takes up to seven values");
  const std::vector<CommandParameter> parameters = command_parameters(id);
  std::vector<double> numbers;
  for (std::size_t i = 0; i < words.size(); ++i) {
    std::string_view text = words[i];
    Result<int> position = static_cast<int>(i) + 1;
    if (is_named(words[i])) {
      const std::size_t mark = text.find('=');
      position = position_named(id, parameters, text.substr(0, mark));
      text.remove_prefix(mark + 1);
    } else if (i > unnamed) {
      return fail(ErrorCode::invalid_argument,
                  fmt::format("'{}' has no name, so it must come before the named values", text));
    } else if (has_names && unnamed == 1 && autopilot::is_takeoff(id)) {
      position = height_position;
    }
    if (!position) return fail(position.error());
    const auto parameter = std::ranges::find(parameters, *position, &CommandParameter::index);
    const bool is_labelled = parameter != parameters.end();
    const auto value =
        read_command_value(text, is_labelled ? enum_of_parameter(*parameter) : nullptr);
    if (!value) return fail(value.error());
    if (std::exchange(values.at(static_cast<std::size_t>(*position) - 1), *value)) {
      return fail(
          ErrorCode::invalid_argument,
          fmt::format("{} is given twice",
                      is_labelled ? parameter->names[0] : fmt::format("param{}", *position)));
    }
    numbers.push_back(*value);
  }
  if (!has_names) return Command::of(id, numbers);
  if (seems_a_misplaced_position(id, values, unnamed)) {
    return fail(ErrorCode::invalid_argument,
                "the first two values look like a position; give them by name, as in "
                "latitude=47.3977 longitude=8.5456");
  }
  return command_with_named(id, values);
}

}  // namespace mavloom::service
