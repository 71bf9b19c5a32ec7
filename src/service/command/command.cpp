#include "mavloom/service/command/command.hpp"

#include <algorithm>

#include "base/text.hpp"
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

bool has_position(msg::MavCmd id) {
  // Those that the definitions mark so, and 30 and 191, which ArduPilot stores so. Sorted.
  static constexpr unsigned listed[] = {16,   17,   18,   19,   21,   22,   23,   24,    25,   30,
                                        31,   34,   35,   36,   80,   81,   82,   84,    85,   94,
                                        179,  188,  189,  191,  192,  195,  201,  252,   611,  4001,
                                        4501, 5000, 5001, 5002, 5003, 5004, 5100, 30001, 43003};
  const auto number = static_cast<unsigned>(id);
  const bool is_user_position = number >= 31000 && number <= 31009;
  return is_user_position || std::binary_search(std::begin(listed), std::end(listed), number);
}

}  // namespace mavloom::service
