#include "mavloom/service/command/command.hpp"

#include <algorithm>

#include "mavloom/base/text.hpp"
#include "mavloom/dialect/dialect.hpp"
#include "service/command/command_values.hpp"

namespace mavloom::service {
namespace {

constexpr std::string_view command_prefix = "MAV_CMD_";

Result<msg::MavFrame> parse_frame(std::string_view text) {
  const dialect::Enum& frames = *dialect::Dialect::builtin().enumeration("MAV_FRAME");
  const auto number = base::parse_integer(text);
  const auto* frame = number ? frames.find(static_cast<std::uint64_t>(*number)) : frames.find(text);
  if (frame != nullptr) return static_cast<msg::MavFrame>(frame->value);
  return fail(ErrorCode::invalid_argument,
              "'" + std::string(text) + "' is not a frame, such as global or global_relative_alt");
}

}  // namespace

std::string command_name(msg::MavCmd id) {
  std::string_view name = name_of(id);
  if (name.starts_with(command_prefix)) name.remove_prefix(command_prefix.size());
  return name.empty() ? std::to_string(static_cast<unsigned>(id)) : std::string(name);
}

std::optional<msg::MavCmd> find_command(std::string_view name) {
  if (const auto number = base::integer_between(name, 0, 0xFFFF)) {
    return static_cast<msg::MavCmd>(*number);
  }
  std::string spelt(name);
  std::replace(spelt.begin(), spelt.end(), '-', '_');
  const dialect::Enum& commands = *dialect::Dialect::builtin().enumeration("MAV_CMD");
  for (const char* prefix : {"", "MAV_CMD_", "MAV_CMD_NAV_", "MAV_CMD_DO_"}) {
    if (const auto* entry = commands.find(prefix + spelt)) {
      return static_cast<msg::MavCmd>(entry->value);
    }
  }
  return std::nullopt;
}

Result<Command> parse_command(std::string_view name, const std::vector<std::string>& values,
                              std::string_view frame) {
  const auto id = find_command(name);
  if (!id) {
    return fail(ErrorCode::not_found, "no command is called '" + std::string(name) +
                                          "'; give its MAV_CMD name or number");
  }
  Result<Command> command = read_command_values(*id, values);
  if (!command || frame.empty()) return command;
  return parse_frame(frame).map([&](msg::MavFrame found) {
    command->frame = found;
    return *command;
  });
}

}  // namespace mavloom::service
