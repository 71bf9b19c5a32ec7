#include "mavloom/autopilot/command_reading.hpp"

namespace mavloom::autopilot {
namespace {

std::optional<Datum> datum_as_ardupilot_reads(Firmware firmware, const Command& command) {
  using enum msg::MavCmd;
  if (command.id == nav_takeoff || command.id == nav_vtol_takeoff) {
    // ArduPlane climbs by the height, from wherever it stands.
    if (firmware == Firmware::plane) return std::nullopt;
    const bool is_taken = !command.frame || command.frame == msg::MavFrame::global_relative_alt;
    return is_taken ? std::optional(Datum::home) : std::nullopt;
  }
  if (command.frame) return datum_of(*command.frame);
  if (command.id == do_reposition) return std::nullopt;
  return command.id == do_set_home ? Datum::sea_level : Datum::home;
}

}  // namespace

std::optional<Datum> datum_as_read(Firmware firmware, const Command& command) {
  if (firmware == Firmware::px4) return Datum::sea_level;
  if (command.id == msg::MavCmd::do_change_altitude) {
    constexpr double max_frame = 255;
    const double frame = command.params[1];
    if (!(frame >= 0 && frame <= max_frame)) return std::nullopt;
    return datum_of(static_cast<msg::MavFrame>(static_cast<int>(frame)));
  }
  if (firmware != Firmware::unknown) return datum_as_ardupilot_reads(firmware, command);
  return command.frame ? datum_of(*command.frame) : std::nullopt;
}

}  // namespace mavloom::autopilot
