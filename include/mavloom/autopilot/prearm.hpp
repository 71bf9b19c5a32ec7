#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "mavloom/autopilot/family.hpp"
#include "mavloom/messages/battery_status.hpp"
#include "mavloom/messages/sys_status.hpp"

// How an autopilot on the ground shows its health.
namespace mavloom::autopilot {

enum class PrearmFlag : std::uint8_t { absent, switched_off, failing, passing };

/// What SYS_STATUS says of the pre-arm checks. PX4's flag is for its present mode.
PrearmFlag prearm_flag(Family family, const msg::SysStatus& status);

/// The reason in a text such as "PreArm: Need 3D Fix". It is empty for any other text.
std::optional<std::string_view> failed_check_in(std::string_view text);

/// The voltage of a whole pack, or 0 if it is not measured.
double pack_voltage(const msg::BatteryStatus& battery);

/// The message in which this autopilot tells of its estimator.
wire::MessageId estimator_message_id(Family family);

/// Streams that it may hold back until it flies, though they are set. Only their interval tells.
std::vector<wire::MessageId> streams_held_on_ground(Family family);

}  // namespace mavloom::autopilot
