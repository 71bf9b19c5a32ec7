#include "mavloom/service/command/command.hpp"

#include <algorithm>

#include "mavloom/base/text.hpp"
#include "mavloom/dialect/dialect.hpp"

namespace mavloom::service {
namespace {

constexpr std::string_view command_prefix = "MAV_CMD_";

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

}  // namespace mavloom::service
