// The same command means different things to ArduPilot and PX4, above all in its height. `prepare`
// reads the command into a `Target`, which is what the sender meant, and checks that against the
// vehicle's position. It then fills in what the autopilot cannot leave unset, and encodes the
// target in the datum and the form that this firmware reads correctly.

#include "mavloom/autopilot/command_preparation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "autopilot/command/command_target.hpp"
#include "autopilot/command/command_values.hpp"
#include "mavloom/autopilot/command_effect.hpp"
#include "mavloom/autopilot/command_reading.hpp"

namespace mavloom::autopilot {
namespace {

msg::MavFrame frame_of(Datum datum) {
  if (datum == Datum::sea_level) return msg::MavFrame::global;
  return datum == Datum::home ? msg::MavFrame::global_relative_alt
                              : msg::MavFrame::global_terrain_alt;
}

bool would_keep_takeoff(const Command& command, const msg::Heartbeat& heartbeat) {
  return is_takeoff(command.id) && family_of(heartbeat.autopilot) == Family::px4 &&
         !VehicleState{heartbeat}.is_armed();
}

class CommandPreparer {
 public:
  CommandPreparer(const Command& command, const VehicleState& vehicle)
      : asked_(with_omitted_as_nan(command)),
        vehicle_(vehicle),
        family_(vehicle.heartbeat ? family_of(vehicle.heartbeat->autopilot) : Family::px4),
        firmware_(vehicle.heartbeat ? likely_firmware(*vehicle.heartbeat) : Firmware::px4) {}

  Checked<PreparedCommand> prepare(bool force) const {
    if (auto whole = check_required_values(asked_); !whole) return tl::unexpected(whole.error());
    if (const auto harm = harm_in_flight(asked_); harm && !force) return unless_armed(*harm);
    if (target_role(asked_.id) == TargetRole::none) return without_target();
    if (asked_.frame && !datum_of(*asked_.frame)) return in_local_frame();
    const Checked<Target> target = read_target(asked_);
    if (!target) return tl::unexpected(target.error());
    const Checked<bool> is_compared = force ? true : check_bounds(*target, vehicle_);
    if (!is_compared) return tl::unexpected(is_compared.error());
    if (!force && vehicle_.heartbeat && would_keep_takeoff(asked_, *vehicle_.heartbeat)) {
      return object(Objection::Kind::implausible,
                    fmt::format("PX4 {} disarmed, and would take off whenever it is next armed: "
                                "arm it first",
                                vehicle_.is_arming_in_doubt ? "may be" : "is"));
    }
    // ArduPilot and PX4 give their position when asked. If none came, the link probably lost it,
    // and could still deliver the unchecked command.
    if (!*is_compared && may_be_armed() && family_ != Family::other) {
      return object(Objection::Kind::implausible,
                    fmt::format("the vehicle {} armed and gave no position to check the target "
                                "against",
                                vehicle_.is_armed() ? "is" : "may be"));
    }
    return completed(*target)
        .and_then([&](const Target& whole) { return with_target(whole); })
        .map([&](PreparedCommand prepared) {
          if (*is_compared) return prepared;
          prepared.wants_position = true;
          prepared.remark =
              "the vehicle gave no position, so the target was not checked against it";
          return prepared;
        });
  }

 private:
  bool may_be_armed() const { return vehicle_.is_armed() || vehicle_.is_arming_in_doubt; }

  Checked<PreparedCommand> unless_armed(std::string_view harm) const {
    if (vehicle_.heartbeat && !may_be_armed()) return without_target();
    return object(Objection::Kind::implausible,
                  fmt::format("the vehicle {} armed, and this would {}",
                              vehicle_.is_armed() ? "is" : "may be", harm));
  }

  PreparedCommand without_target() const {
    PreparedCommand prepared{with_unset_filled(asked_, family_)};
    prepared.wants_heartbeat =
        !vehicle_.heartbeat &&
        std::ranges::any_of(asked_.params, [](double value) { return std::isnan(value); });
    if (has_position(asked_.id)) return prepared;
    Command& command = prepared.command;
    // In COMMAND_INT, PX4 takes the two integers for unset only together.
    const bool is_half_set = std::isnan(command.params[4]) != std::isnan(command.params[5]);
    if (family_ == Family::px4 && is_half_set) {
      command.frame.reset();
      return prepared;
    }
    // PX4 scales an actuator's value as metres in a local frame.
    if (command.frame && command.id == msg::MavCmd::do_set_actuator && !datum_of(*command.frame)) {
      command.frame = msg::MavFrame::global;
    }
    prepared.other_form = command;
    prepared.other_form->frame =
        command.frame ? std::nullopt : std::optional(msg::MavFrame::global);
    return prepared;
  }

  Checked<PreparedCommand> in_local_frame() const {
    const bool is_quadplanes_own = family_ == Family::ardupilot &&
                                   asked_.id == msg::MavCmd::nav_takeoff &&
                                   asked_.frame == msg::MavFrame::local_offset_ned;
    if (family_ == Family::other || is_quadplanes_own) {
      return PreparedCommand{with_unset_filled(asked_, family_)};
    }
    return object(Objection::Kind::malformed,
                  "this autopilot takes a position only in degrees, with a height above home or in "
                  "the frame global");
  }

  // Fills in a position or a height that this autopilot does not accept as unset.
  Checked<Target> completed(Target target) const {
    const bool is_ardupilot = family_ == Family::ardupilot;
    if (target.role == TargetRole::takeoff && !target.height &&
        (is_ardupilot || asked_.id == msg::MavCmd::nav_vtol_takeoff)) {
      return object(Objection::Kind::malformed, "give the height, as in takeoff 10");
    }
    const bool needs_all =
        is_ardupilot ? asked_.id == msg::MavCmd::do_reposition
                     : family_ == Family::px4 && asked_.id == msg::MavCmd::nav_vtol_takeoff;
    if (firmware_ == Firmware::rover && needs_all) target.height = target.height.value_or(0);
    if (!needs_all || (target.coordinates && target.height)) return target;
    if (!vehicle_.position) {
      return object(Objection::Kind::unknown_position,
                    "the vehicle has not said where it is, so the position and the height must "
                    "both be given");
    }
    if (!target.coordinates) target.coordinates = vehicle_.position->coordinates;
    if (target.height) return target;
    return Target{target.role, target.coordinates, vehicle_.position->altitude, Datum::sea_level};
  }

  Datum datum_to_send(const Target& target) const {
    // A new home is given above sea level, so that it does not depend on the old one.
    if (family_ == Family::px4 || target.role == TargetRole::home ||
        target.role == TargetRole::reference) {
      return Datum::sea_level;
    }
    const bool only_takes_home = family_ == Family::ardupilot && target.role == TargetRole::takeoff;
    return only_takes_home ? Datum::home : target.datum;
  }

  Command encoded(const Target& target, std::optional<double> height, Datum datum) const {
    const double unset = std::nan("");
    Command command = asked_;
    if (target.role == TargetRole::takeoff && asked_.given == 1) command.params[0] = unset;
    if (has_position(command.id)) {
      command.params[4] = target.coordinates ? target.coordinates->latitude : unset;
      command.params[5] = target.coordinates ? target.coordinates->longitude : unset;
    }
    command.params[height_index(command.id)] = height.value_or(unset);
    command.frame = frame_of(datum);
    if (command.id == msg::MavCmd::do_change_altitude) {
      command.params[1] = static_cast<double>(*command.frame);
    }
    return with_unset_filled(command, family_);
  }

  // COMMAND_LONG has no frame, so its height is whatever the firmware takes it for.
  std::optional<Command> as_command_long(const Target& target, Datum sent) const {
    Command command = encoded(target, height_from(sent, target, vehicle_), sent);
    command.frame.reset();
    if (!target.height) return command;
    if (!vehicle_.heartbeat) return std::nullopt;
    const std::optional<Datum> read = datum_as_read(firmware_, command);
    const auto height = read ? height_from(*read, target, vehicle_) : std::nullopt;
    if (!height) return std::nullopt;
    command.params[height_index(command.id)] = *height;
    return command;
  }

  Checked<PreparedCommand> with_target(const Target& target) const {
    const Datum datum = datum_to_send(target);
    const std::optional<double> height = height_from(datum, target, vehicle_);
    if (target.height && !height) {
      if (target.datum == Datum::terrain) {
        return object(Objection::Kind::malformed,
                      "this autopilot would misread a height above terrain here; give it above "
                      "home, or in the frame global");
      }
      return object(Objection::Kind::unknown_position,
                    datum == Datum::sea_level
                        ? "the vehicle has not said where its home is, so a height above home "
                          "cannot be converted; wait for its position fix, or use the frame global"
                        : "the vehicle has not said where its home is, so a height above sea level "
                          "cannot be converted; wait for its position fix, or give it above home");
    }
    PreparedCommand prepared{encoded(target, height, datum), as_command_long(target, datum)};
    const bool is_empty = !target.coordinates && !target.height;
    // Every firmware takes COMMAND_LONG for these, and no precision is lost.
    if ((is_empty && !asked_.frame) || asked_.id == msg::MavCmd::do_change_altitude) {
      if (prepared.other_form) std::swap(prepared.command, *prepared.other_form);
    }
    // Landing where the vehicle is means the same to every autopilot, so it waits for no heartbeat.
    prepared.wants_heartbeat =
        !vehicle_.heartbeat && !(is_empty && target.role == TargetRole::landing);
    const bool may_be_grounded =
        vehicle_.heartbeat && vehicle_.heartbeat->system_status == msg::MavState::standby;
    prepared.wants_height =
        !vehicle_.height && (target.role == TargetRole::takeoff ||
                             (asked_.id == msg::MavCmd::do_reposition && may_be_grounded));
    if (target.role == TargetRole::takeoff) adapt_takeoff(target, prepared);
    return prepared;
  }

  void adapt_takeoff(const Target& target, PreparedCommand& prepared) const {
    prepared.takeoff_height = height_from(Datum::home, target, vehicle_);
    if (family_ != Family::ardupilot) return;
    if (target.coordinates) prepared.remark = "ArduPilot takes off where it stands";
    if (firmware_ != Firmware::plane && firmware_ != Firmware::unknown) {
      // Only a quadplane that claims a copter's type denies this frame.
      prepared.is_denied_for_its_form = true;
      return;
    }
    // ArduPlane refuses a global frame, and climbs by the height of a COMMAND_LONG. A bicopter,
    // whose heartbeat may be a plane's, takes that form too.
    prepared.command.frame.reset();
    prepared.other_form.reset();
    if (firmware_ != Firmware::plane) return;
    // The climb is the height less the present one. A negative climb would be a dive.
    prepared.command.params[6] =
        std::max(prepared.command.params[6] - vehicle_.height.value_or(0), 0.0);
  }

  Command asked_;
  const VehicleState& vehicle_;
  Family family_;
  Firmware firmware_;
};

}  // namespace

bool depends_on_arming(const Command& command, const msg::Heartbeat& last_heard) {
  return harm_in_flight(command) || would_keep_takeoff(command, last_heard);
}

Checked<PreparedCommand> prepare_command(const Command& command, const VehicleState& vehicle,
                                         bool force) {
  return CommandPreparer(command, vehicle).prepare(force);
}

}  // namespace mavloom::autopilot
